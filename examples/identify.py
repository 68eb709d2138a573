"""Identifies a photo, asking questions at the terminal: python3 identify.py birds crow.jpg"""

import sys

import hunch


def ask(question: hunch.Question) -> list[str] | None:
    print(question.text, "(Enter: cannot tell)")
    print(" ", ", ".join(option.id for option in question.options))
    return sys.stdin.readline().replace(",", " ").split() or None


def identify(name: str, photo: str) -> None:
    model = hunch.Model(name)
    engine, session = hunch.Engine(model), hunch.Session(model)
    session.start(engine.run(photo))
    while choice := session.next():
        try:
            session.answer(choice.question, ask(choice.question))
        except hunch.Error as error:  # Such as a misspelt option. The question comes again.
            print(error)
    print(f"{session.prediction.label}: {session.prediction.probability:.0%}")


if __name__ == "__main__":
    identify(*sys.argv[1:])
