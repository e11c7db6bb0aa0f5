"""The questions that start a profile."""

from typing import NamedTuple

from loregraph.areas.memory.results import Category


class Question(NamedTuple):
    text: str
    category: Category
    wording: str
    separator: str = "\n"

    def traits(self, answer: str) -> list[str]:
        return [self.wording.format(part.strip()) for part in answer.split(self.separator) if part.strip()]


INTERVIEW = {
    "About you": (
        Question("What is your name?", "context", "My name is {}"),
        Question("What is your role?", "context", "My role: {}"),
        Question("Which system do you work on?", "context", "My system: {}"),
    ),
    "Your code": (
        Question("Which languages and tools do you prefer? (separate with commas)", "preference", "I prefer {}", ","),
        Question("How should code and comments be written?", "style", "Code: {}"),
    ),
    "Working together": (
        Question("How do you like answers: brief or detailed?", "style", "I prefer {} answers"),
        Question("What must an agent always or never do? (separate with semicolons)", "rule", "{}", ";"),
    ),
    "Your background": (
        Question("What do you know well? (separate with commas)", "expertise", "I know {} well", ","),
        Question("What did you study?", "education", "I studied {}"),
        Question("What else interests you? (separate with commas)", "interest", "I am interested in {}", ","),
    ),
}
