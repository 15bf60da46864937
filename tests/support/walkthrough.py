"""Do the study in a real page, by mouse, keyboard or touch."""

import random
import re
from functools import cached_property

from playwright.sync_api import expect

from app.study.rendering import pages
from teaching.feedback.teachers import make_teacher
from teaching.feedback.training import replay

MOST_TABS = 60


class Mouse:
    def __init__(self, page, root):
        self.page = page
        self.root = root

    def press(self, element):
        element.click()

    def tick(self, option):
        self.press(option)

    def write(self, field, text):
        self.press(field)
        self.page.keyboard.type(text)

    def choose(self, feedback):
        """A pointer reaches the slider's nearest pixel, and so may miss by a notch."""
        slider = self.root.get_by_role("slider")
        box = slider.bounding_box()
        handle = 30
        x = box["x"] + box["width"] / 2 + feedback * (box["width"] - handle) / 2
        self.slide(box["x"] + box["width"] / 2, x, box["y"] + box["height"] / 2)

    def slide(self, start, end, y):
        self.page.mouse.move(start, y)
        self.page.mouse.down()
        self.page.mouse.move(end, y)
        self.page.mouse.up()

    def give(self):
        self.press(self.root.locator("#give"))


class Touch(Mouse):
    def press(self, element):
        element.tap()

    def slide(self, start, end, y):
        for kind, places in ("touchStart", [start]), ("touchMove", [end]), ("touchEnd", []):
            points = [{"x": x, "y": y} for x in places]
            self.screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    @cached_property
    def screen(self):
        return self.page.context.new_cdp_session(self.page)


class Keyboard(Mouse):
    """Reaches everything by Tab, so it fails on anything that only a pointer can reach."""

    def reach(self, element):
        expect(element).to_be_enabled()
        target = element.element_handle()
        for _ in range(MOST_TABS):
            if target.evaluate("(it) => it === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {element}")

    def press(self, element):
        self.reach(element)
        self.page.keyboard.press("Enter")

    def tick(self, option):
        group = self.root.locator(f"[name={option.get_attribute('name')}]")
        self.reach(group.first)
        self.page.keyboard.press("Space")
        while not option.is_checked():
            self.page.keyboard.press("ArrowDown")

    def write(self, field, text):
        self.reach(field)
        self.page.keyboard.type(text)

    def choose(self, feedback):
        self.reach(self.root.get_by_role("slider"))
        tens, ones = divmod(round(abs(feedback) * 100), 10)
        arrow = "ArrowLeft" if feedback < 0 else "ArrowRight"
        keys = [f"Shift+{arrow}"] * tens + [arrow] * ones
        keys = {-1: ["Home"], 1: ["End"]}.get(feedback, keys)
        for key in keys or ["ArrowLeft", "ArrowRight"]:
            self.page.keyboard.press(key)

    def give(self):
        self.page.keyboard.press("Enter")


class Walkthrough:
    """One participant. `root` is the frame that holds the study, if it is not the page itself."""

    def __init__(self, page, server, hands=Mouse, root=None):
        self.page = page
        self.server = server
        self.root = root or page
        self.hands = hands(page, self.root)
        self.task = self.root.locator("#task")

    @cached_property
    def study(self):
        return self.server.study

    @cached_property
    def token(self):
        return re.search(r"/p/([^/?#]+)", self.root.url)[1]

    @property
    def person(self):
        return self.server.rows("SELECT * FROM participants WHERE token = :t", t=self.token)[0]

    @cached_property
    def condition(self):
        return self.person.condition

    @property
    def trials(self):
        sql = "SELECT * FROM trials WHERE participant_id = :id ORDER BY dog, step"
        return self.server.rows(sql, id=self.person.id)

    @property
    def texts(self):
        return pages(self.study, self.condition)

    def dog(self, number=None):
        """The dog on screen, replayed from the database."""
        number = number or int(self.task.get_attribute("data-round"))
        given = [trial.feedback for trial in self.trials if trial.dog == number]
        return replay(self.study.build(self.condition), self.person.seed, number, given)

    def submit(self, name):
        with self.root.expect_navigation():
            self.hands.press(self.root.get_by_role("button", name=name))

    def consent(self):
        self.submit("I agree")
        return self

    def read_instructions(self):
        self.submit(re.compile("Continue to the quiz|Start the task"))

    def take_quiz(self, wrong=()):
        for question in self.texts.quiz:
            right = question.values.index(question.answer)
            number = (right + (question.id in wrong)) % len(question.options)
            option = self.root.locator(f"[name=q_{question.id}][value='{number}']")
            if not option.is_checked():
                self.hands.tick(option)
        self.submit("Check my answers")

    def reach_task(self, link=None):
        if link:
            self.page.goto(link)
        self.consent()
        self.read_instructions()
        if self.texts.quiz:
            self.take_quiz()
        self.wait_for_move()
        return self

    def wait_for_move(self):
        self.root.locator("#task[data-phase=answering]").wait_for()

    def choose(self, feedback):
        if self.study.condition(self.condition).control == "slider":
            self.hands.choose(feedback)
        else:
            self.hands.tick(self.root.locator(f"#control [value='{feedback:g}']"))

    def answer(self, feedback):
        """Answer the move on screen, and wait until the server has it."""
        step = self.task.get_attribute("data-step")
        if feedback is None:
            self.hands.press(self.root.locator("#nothing"))
        else:
            self.choose(feedback)
            self.hands.give()
        moved_on = f"[data-phase=answering]:not([data-step='{step}']), [data-phase=outcome]"
        self.root.locator(moved_on).wait_for()

    def train_dog(self, teacher="optimal"):
        """Teach until the outcome is on screen, and return the dog."""
        dog = self.dog()
        teach = make_teacher(teacher, dog.task, random.Random(0))
        while dog.move:
            self.answer(teach(dog.mind, dog.move))
            dog = self.dog(dog.number)
        return dog

    def leave_outcome(self):
        if int(self.task.get_attribute("data-round")) == self.study.rounds:
            self.submit("Continue")
        else:
            self.hands.press(self.root.locator("#onward"))
            self.wait_for_move()

    def train_dogs(self, teacher="optimal"):
        for _ in range(self.study.rounds):
            self.train_dog(teacher)
            self.leave_outcome()

    def take_survey(self):
        for question in self.texts.survey:
            field = self.root.locator(f"[name=q_{question.id}]")
            if question.options:
                self.hands.tick(field.nth(1))
            else:
                self.hands.write(field, "Fine" if question.kind == "text" else str(question.min))
        self.submit("Finish the study")

    def finish(self, link=None, teacher="optimal"):
        """The whole study, from the consent form to the last page."""
        self.reach_task(link)
        self.train_dogs(teacher)
        if self.texts.survey:
            self.take_survey()
        expect(self.root.get_by_role("heading", level=1)).to_contain_text("Thank you")
        return self
