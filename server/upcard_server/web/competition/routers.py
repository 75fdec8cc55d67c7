"""All of the competition's routes."""

from upcard_server.web.competition import api
from upcard_server.web.competition.pages import (
    account,
    challenges,
    downloads,
    entrant,
    front,
    guides,
    host,
    invitations,
)

ROUTERS = [
    api.router,
    front.router,
    downloads.router,
    guides.router,
    account.router,
    entrant.router,
    challenges.router,
    host.router,
    invitations.router,
]
