"""A page that refreshes itself keeps the reader's place. The pages here are stand-ins."""

import pytest
from playwright.sync_api import expect

from upcard_server.web.render import STATIC

pytestmark = pytest.mark.slow


def row(name, status):
    return f"""<div><details><summary>{name}: {status}</summary><p>{status}</p></details>
    <form action="/{name}"><input name="id" aria-label="{name}" value="{status}">
    <input type="file" name="zip" aria-label="File of {name}"></form></div>"""


def test_a_refresh_keeps_open_sections_focus_typing_files_and_refusals(page):
    refused = '<form action="/join"><p class="field-error">Taken</p></form>'
    body = [row("ada", "checking") + row("bo", "checking") + refused]

    def answer(route):
        html = f'<div id="content" data-live>{body[0]}</div><script src="/live.js"></script>'
        if route.request.url.endswith(".js"):
            route.fulfill(path=STATIC / "live.js")
        else:
            route.fulfill(content_type="text/html", body=html)

    page.clock.install()
    page.route("**/*", answer)
    page.goto("http://127.0.0.1/")
    page.get_by_text("bo: checking").click()
    upload = {"name": "bot.zip", "mimeType": "application/zip", "buffer": b"zip"}
    page.get_by_label("File of bo").set_input_files(upload)
    field = page.get_by_label("bo", exact=True)
    field.fill("hlf")
    field.press("ArrowLeft")
    field.press("ArrowLeft")

    body[0] = f"<div>News</div>{row('bo', 'ready')}{row('ada', 'checking')}"
    body[0] += '<form action="/join"></form>'
    page.clock.fast_forward(2000)
    expect(page.get_by_text("News")).to_be_visible()
    page.keyboard.type("a")
    expect(field).to_have_value("half")
    expect(page.get_by_label("ada", exact=True)).to_have_value("checking")
    expect(page.locator("details[open] summary")).to_have_text(["bo: ready"])
    assert page.get_by_label("File of bo").evaluate("field => field.files[0].name") == "bot.zip"
    expect(page.get_by_text("Taken")).to_be_visible()
