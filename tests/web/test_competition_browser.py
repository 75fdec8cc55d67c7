"""An entrant joins, uploads and reads the outcome, in a real browser."""

import pytest

from tests.web.competition_site import CODE, competition_site
from tests.web.conftest import assert_accessible, follow
from upcard_server.check.step import CheckStep
from upcard_server.competition import submissions


@pytest.mark.slow
def test_join_upload_and_status(page, tmp_path):
    with competition_site(tmp_path) as site:
        page.goto(site.url)
        follow(page, "nav >> text=Competition")
        assert "Europe/Vienna" in page.inner_text("main")
        assert_accessible(page)
        page.fill("[name=code]", CODE)
        page.fill("[name=name]", "<img src=x> Ada")
        follow(page, "button:text-is('Join')")
        token = page.inner_text("#token")
        assert page.evaluate("document.cookie") == ""
        follow(page, "text=Go to your page")

        file = {"name": "bot.zip", "mimeType": "application/zip", "buffer": b"zip"}
        page.set_input_files("[name=bot]", file)
        follow(page, "button:text-is('Upload')")
        page.wait_for_selector("#version-1 .tag.queued")
        failure = CheckStep("builds", False, "<script>alert(1)</script>", "Mend the build.")
        submissions.record_check(site.db, 1, [failure])
        page.wait_for_selector("#version-1 h3 .tag.failed")
        assert f"{failure.detail}\n\nFix: {failure.fix}" in page.inner_text("#failed-check")
        assert token not in page.content()
        assert_accessible(page)

        own = page.url
        follow(page, "text=Sign out")
        assert page.goto(own).status == 401
        page.fill("[name=token]", site.host)
        follow(page, "button:text-is('Sign in')")
        follow(page, "a:has-text('Manage')")
        follow(page, "text=Disqualify…")
        follow(page, "button:text-is('Disqualify')")
        page.goto(own)
        page.wait_for_selector(".tag.disqualified")
        assert_accessible(page)
