"""Someone who uses a page with the keyboard alone."""

import re

from sessions import picture


def expect(what):
    """Playwright's, imported late so that the tests beside a browser's run without it."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect(what)


class User:
    def __init__(self, page, width):
        self.page, self.width = page, width

    def reach(self, selector):
        target = self.page.locator(selector).first
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("node => node === document.activeElement"):
                return
            is_past = target.evaluate("node => node.compareDocumentPosition(document.activeElement) === 4")
            self.page.keyboard.press("Shift+Tab" if is_past else "Tab")
        raise AssertionError(f"Tab does not reach {selector}")

    def press(self, selector, key="Enter"):
        self.reach(selector)
        self.page.keyboard.press(key)

    def type(self, selector, text):
        """A list takes the option that begins so."""
        self.reach(selector)
        self.page.keyboard.type(text)

    def sees(self, selector, text, shot=None):
        expect(self.page.locator(selector)).to_contain_text(text)
        if shot:
            assert self.page.evaluate("document.documentElement.scrollWidth") <= self.width
            assert not re.search(r"d' =|--[a-z]|`neurobisim", self.page.inner_text("body"))
            picture(self.page, f"app-{shot}-{self.width}")
