"""All of the competition's routes."""

from upcard_server.web.competition import api
from upcard_server.web.competition.pages import account, entrant, front, host

ROUTERS = [
    api.router,
    front.router,
    account.router,
    entrant.router,
    host.router,
]
