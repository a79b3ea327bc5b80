"""Drives the view under host.html, which can misbehave."""

from contextlib import contextmanager
from pathlib import Path

from claude_notebook.view import requests as view
from notebook import todo_view

# Names each part that scrolls, or that has more in it than it shows.
WHAT_IS_CUT_OFF = """body => [body.parentElement, body, ...body.querySelectorAll("*")]
    .filter(part => part.clientHeight && !part.matches("input"))
    .filter(part => part === body.parentElement || getComputedStyle(part).overflow !== "visible")
    .filter(part => part.scrollHeight > part.clientHeight || part.scrollWidth > part.clientWidth)
    .map(part => part.id || part.localName)"""


def expect(locator):
    from playwright import sync_api

    sync_api.expect.set_options(timeout=20_000)
    return sync_api.expect(locator)


class View:
    """What a user can see and do in one view."""

    def __init__(self, page, number):
        self.page = page
        self.place = page.locator("iframe").nth(number)
        self.frame = self.place.content_frame
        self.status = self.frame.get_by_role("status")
        self.alert = self.frame.get_by_role("alert")
        self.title = self.frame.get_by_role("heading", level=1)

    def box(self, words):
        return self.frame.get_by_role("checkbox", name=words)

    def button(self, name):
        return self.frame.get_by_role("button", name=name, exact=True)

    def field(self, title):
        return self.frame.get_by_label(f"New todo in {title}", exact=True)

    def section(self, heading):
        named = self.frame.get_by_role("heading", name=heading, exact=True)
        return self.frame.locator("section").filter(has=named)

    def in_the_index(self, title):
        return self.frame.get_by_role("navigation").get_by_role("button", name=title)

    def add(self, words, title):
        self.field(title).fill(words)
        self.field(title).press("Enter")

    def tick(self, *todos):
        for words in todos:
            self.box(words).click()
            expect(self.status).to_contain_text(f'Ticked "{words}')

    def go_full_screen(self):
        self.button("Full screen").click()
        expect(self.button("Close")).to_be_visible()
        self.settle()

    def says(self, words):
        expect(self.status).to_have_text(words)

    def shows(self, *rows):
        expect(self.frame.locator("li .words")).to_have_text(list(rows))

    def layout(self):
        """Each row's words, and where they are if nothing is scrolled."""
        return self.frame.locator("li .words").evaluate_all(
            "all => all.map(each => "
            "[each.innerText, each.getBoundingClientRect().y + each.closest('main').scrollTop])"
        )

    def settle(self):
        """Wait until the host has nothing to do, and the view has drawn what it was sent."""
        two_frames = "new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))"
        seen = None
        while seen != (seen := self.page.evaluate("whenIdle()")):
            self.frame.locator("body").evaluate(f"() => {two_frames}")

    def cut_off(self):
        self.settle()
        return self.frame.locator("body").evaluate(WHAT_IS_CUT_OFF)


class Chat(View):
    """The host, and the first view in it."""

    def __init__(self, page):
        super().__init__(page, 0)
        self.server = todo_view
        self.composer = page.get_by_label("Message to Claude")
        page.expose_function("callTool", lambda request: self.server(request))

    def start(self):
        self.page.set_content(Path(__file__).with_name("host.html").read_text(encoding="utf-8"))

    def open(self, title="", **options):
        """Begin a chat in which Claude calls show_todos. host.html lists the options."""
        self.start()
        self.open_another(title, **options)

    def open_another(self, title="", **options):
        self.page.evaluate("(given) => openView(...given)", [view.html(), title, options])
        opened = View(self.page, self.page.evaluate("views.length") - 1)
        expect(opened.frame.get_by_text("Loading…")).to_be_hidden()
        expect(opened.frame.locator("section, #failure:visible").first).to_be_attached()
        opened.settle()
        return opened

    def behave(self, how):
        """As host.html lists."""
        self.page.evaluate("behave", how)

    @contextmanager
    def out_of_date(self):
        """The view's requests are held, so it goes on showing what it did."""
        self.behave("hold requests")
        yield
        self.behave("well")

    def calls(self):
        self.settle()
        return self.page.evaluate("calls")
