"""Answering a batch of requests for translations, whatever their languages, formats and owners."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from mtkit.formats.corrections import Corrections
from mtkit.quality.estimate import Estimate, Estimator
from mtkit.server.answers.details import CORRECTION
from mtkit.server.answers.lines import Line, Wishes, corrected, translate_lines
from mtkit.server.answers.rendered import Rendered, SentenceDetails, joined
from mtkit.server.answers.texts import HtmlText, PlainText, Text
from mtkit.server.sharing.slicing import stop_if_called_off
from mtkit.server.systems.detection import document_route, likeliest_route
from mtkit.server.systems.pairs import Pairs, Route

LOW_QUALITY = "low estimated quality"


class Question(NamedTuple):
    texts: Sequence[str]
    routes: Sequence[Route]  # one, unless the source language is to be detected
    detects: bool = False
    is_html: bool = False
    alternatives: int = 0
    judges: bool = False
    wishes: Wishes = Wishes()


@dataclass
class Answer:
    """For one text."""

    route: Route
    confidence: float = 1.0  # in its source language
    rendered: Rendered = field(init=False)


class Answerer:
    def __init__(self, pairs: Pairs, corrections: Corrections | None, judge: Estimator | None) -> None:
        self.pairs, self.corrections, self.judge = pairs, corrections, judge

    def answers(self, questions: Sequence[Question]) -> list[list[Answer]]:
        results = [[Answer(*_route_of(text, each)) for text in each.texts] for each in questions]
        groups: dict[tuple[Route, int], list[tuple[Answer, Text, Wishes]]] = defaultdict(list)
        for question, answers in zip(questions, results, strict=True):
            for source, answer in zip(question.texts, answers, strict=True):
                if whole := self._corrected_whole(source, answer.route, question):
                    answer.rendered = whole
                else:
                    text: Text = HtmlText(source, answer.route) if question.is_html else PlainText(source)
                    groups[answer.route, question.alternatives + 1].append((answer, text, question.wishes))
        for (route, nbest), group in groups.items():
            # An empty line after each text keeps it from being the context of the next, which may be a stranger's.
            lines = [Line(line, wishes) for _, text, wishes in group for line in (*text.lines, "")]
            translated = iter(translate_lines(lines, route, nbest, self.corrections))
            for answer, text, _ in group:
                answer.rendered = text.together(list(islice(translated, len(text.lines) + 1))[:-1])
        self._judge([answer for question, answers in zip(questions, results, strict=True) if question.judges
                     for answer in answers])
        return results

    def _corrected_whole(self, source: str, route: Route, question: Question) -> Rendered | None:
        """A translator is given single lines, so it would miss a correction that has joined some."""
        if self.corrections is None or question.is_html or "\n" not in (words := source.strip()):
            return None
        # Corrections are stored with line feeds alone, and without the whitespace at their ends.
        line_end = "\r\n" if "\r\n" in source else "\n"
        if not (found := corrected(words, route, self.corrections, question.wishes.owner, line_end)):
            return None
        before, _, after = source.partition(words)
        return joined([Rendered(before, before), found, Rendered(after, after)])

    def _judge(self, answers: Sequence[Answer]) -> None:
        if self.judge is None:
            return
        pairs = [(whole.source[slice(*each.source)], whole.target[slice(*each.target)])
                 for whole in (answer.rendered for answer in answers) for each in whole.sentences]
        estimates: list[Estimate] = []
        size = self.judge.batch_size
        for start in range(0, len(pairs), size):
            stop_if_called_off()
            estimates += self.judge.estimate(*zip(*pairs[start : start + size], strict=True))
        remaining = iter(estimates)
        for answer in answers:
            judged = [_judged(each, next(remaining), self.judge.doubtful_below) for each in answer.rendered.sentences]
            answer.rendered = answer.rendered._replace(sentences=judged)


def _route_of(text: str, question: Question) -> tuple[Route, float]:
    """With the confidence in its source language."""
    if not question.detects:
        return question.routes[0], 1.0
    if question.is_html:
        return document_route(lambda route: HtmlText(text, route).lines, question.routes)
    return likeliest_route(text, question.routes)


def _judged(sentence: SentenceDetails, estimate: Estimate, doubtful_below: float | None) -> SentenceDetails:
    """What a translator has corrected is not doubted."""
    is_low = doubtful_below is not None and estimate.score < doubtful_below
    doubts = [] if sentence.origin == CORRECTION else [*sentence.doubts, *estimate.faults, *[LOW_QUALITY] * is_low]
    return sentence._replace(quality=estimate.score, doubts=list(dict.fromkeys(doubts)))
