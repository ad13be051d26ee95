"""A chat model behind the decoder protocol. No torch here.

A sentence is asked for until a reply is sound, three times at most. What it then gets holds all its constraints, even
if that is only the source, so `translate` has no cause to pay for a second search.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from mtkit.decoding.capabilities import Aligning, Capabilities
from mtkit.decoding.limits import MAX_NEURAL_SEARCH_SIZE
from mtkit.decoding.options import SearchOptions
from mtkit.decoding.protocol import Constraint, Features, Hypothesis, Request, weighted_sum
from mtkit.decoding.splitting import decode_in_pieces
from mtkit.neural.search.decoder import check_sampling, neural_features
from mtkit.pretrained.chat.chatter import translation_in
from mtkit.pretrained.chat.doubts import Doubt, doubt_about
from mtkit.pretrained.chat.exchange import Chat, Fault, Message, Question, Reply
from mtkit.pretrained.chat.faults import fault_in
from mtkit.pretrained.chat.prompt import Prompt, Task, Term, cues_of, language_name
from mtkit.pretrained.chat.required import find_required, tokens_of, with_terms_in_place
from mtkit.pretrained.files import Pair
from mtkit.streams import warn
from mtkit.text.written import text_of

FAULTS = "ChatFaults0"  # 1 for each span that had to be put in, more for a doubtful reply, and most for no reply
DOUBTFUL, UNTRANSLATED = 50.0, 100.0
FAULT_WEIGHTS: Features = {FAULTS: (-1.0,)}
OPTIONS = frozenset({"prompt", "link_encoder", "weights", "sample", "temperature", "source_language"})

TEMPERATURES = (0.0, 0.3, 0.7)  # of each try with the same question, which at 0 would only get the same reply
CONTEXT_SIZE, EXAMPLES = 3, 3
LONGEST_SHOWN = 1_000  # characters of an earlier sentence or an example
MOST_TOKENS = 400  # of a text that is sent in one piece
SPARE_ROOM, MOST_ROOM = 64, 4096  # tokens of a reply; the spare ones are for chatter


class _Answer(NamedTuple):
    reply: Reply
    text: str
    fault: Fault | None
    lacking: Sequence[Constraint]
    doubt: Doubt | None = None
    asked: Sequence[Message] = ()

    @property
    def badness(self) -> float:
        return UNTRANSLATED if self.fault else min(len(self.lacking), DOUBTFUL - 1) + DOUBTFUL * bool(self.doubt)


def capabilities_of(prompt: Prompt, options: Iterable[str], own_pair: Pair, align: Aligning | None) -> Capabilities:
    return Capabilities(
        name="this chat model", options=OPTIONS.union(options), max_search_size=MAX_NEURAL_SEARCH_SIZE,
        constraints="costly", align=align, reads_text=True, reads_subwords=True, knows=lambda word: True,
        context_size=CONTEXT_SIZE * prompt.reads_context, reads_examples=EXAMPLES * prompt.reads_examples,
        own_languages=own_pair,
    )


def pair_of(request: Request, options: SearchOptions, model: Capabilities) -> Pair:
    source, target = model.own_languages
    return Pair(options.source_language or source, request.target_language or options.target_language or target)


def task_of(request: Request, pair: Pair) -> Task:
    terms = [Term(text_of(request.tokens[each.start : each.end]), list(dict.fromkeys(map(text_of, each.alternatives))))
             for each in request.constraints if all(each.alternatives)]
    examples = [example for example in request.examples if max(map(len, example)) <= LONGEST_SHOWN]
    context = [text for text in map(text_of, request.context) if len(text) <= LONGEST_SHOWN]
    return Task(text_of(request.tokens), pair, terms, examples, context)


class ChatDecoder:
    def __init__(self, chat: Chat, prompt: Prompt, capabilities: Capabilities, weights: Features) -> None:
        self._chat, self._prompt, self.capabilities, self.weights = chat, prompt, capabilities, weights

    def decode(self, requests: Sequence[Request], options: SearchOptions) -> list[list[Hypothesis]]:
        """Without `options.sample` there is one translation of each, whatever `options.nbest` is."""
        check_sampling(options)
        if not requests:
            self._prompt.messages(Task("", pair_of(Request((), 0), options, self.capabilities)))
        return decode_in_pieces(partial(self._decode, options), requests, options.nbest, MOST_TOKENS)

    def _decode(self, options: SearchOptions, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        tasks = [task_of(request, pair_of(request, options, self.capabilities)) for request in requests]
        answers: list[list[_Answer]] = [[] if request.tokens else [_Answer(Reply(""), "", None, ())]
                                        for request in requests]
        for attempt in range(len(TEMPERATURES)):
            draws = options.nbest if options.sample and not attempt else 1
            asked = [(number, self._question(request, tasks[number], answers[number], attempt, draw, options))
                     for number, request in enumerate(requests) if all(answer.badness for answer in answers[number])
                     for draw in range(draws)]
            replies = self._chat.replies([question for _, question in asked], options) if asked else []
            for (number, question), reply in zip(asked, replies, strict=True):
                answer = _judged(reply, requests[number], tasks[number], is_first=not attempt)
                answers[number].append(answer._replace(asked=question.messages))
        return [self._ranked(*sentence, options) for sentence in zip(requests, answers, strict=True)]

    def _question(
        self, request: Request, task: Task, earlier: Sequence[_Answer], attempt: int, draw: int, options: SearchOptions
    ) -> Question:
        if any(answer.fault or answer.doubt for answer in earlier):
            task = task._replace(examples=(), context=(), is_bare=True)  # What came with the text may have caused it.
        if any(answer.lacking for answer in earlier):
            lacking = [each for each in request.constraints if any(each in answer.lacking for answer in earlier)]
            placed = {text_of(request.tokens[each.start : each.end]) for each in lacking}
            terms = [Term(term.forms[0], term.forms[:1]) if term.source in placed else term for term in task.terms]
            task = task._replace(text=with_terms_in_place(request, lacking), terms=terms)
        # A reply seldom has more tokens than its source has bytes. One that was cut off gets twice the room.
        doublings = sum(answer.fault is Fault.CUT_OFF for answer in earlier[-attempt:])
        room = min(MOST_ROOM, (SPARE_ROOM + len(task.text.encode())) << doublings)
        messages = self._prompt.messages(task)
        repeats = max(sum(answer.asked == messages for answer in earlier), request.avoids_loops)
        temperature = options.temperature if options.sample else TEMPERATURES[repeats]
        seed = zlib.crc32(f"{options.seed} {request.line} {attempt} {draw}".encode()) >> 1
        return Question(messages, room, temperature, seed)

    def _ranked(self, request: Request, answers: Sequence[_Answer], options: SearchOptions) -> list[Hypothesis]:
        best = min(answers, key=lambda answer: answer.badness)
        where = f"line {request.line + 1}: after {len(TEMPERATURES)} tries"
        if best.fault:
            faults = " or ".join(dict.fromkeys(answer.fault.value for answer in answers if answer.fault))
            warn(f"{where} {faults}, so a sentence is left untranslated")
            best = best._replace(reply=Reply(""), text=with_terms_in_place(request, request.constraints))
        elif best.doubt:
            warn(f"{where} {best.doubt.value}")
        elif best.lacking:
            forms = ", ".join(f"'{text_of(each.alternatives[0])}'" for each in best.lacking)
            warn(f"{where} the model still left out or changed a term or kept span ({forms}), so it was put in")
        distinct: dict[tuple[str, ...], Hypothesis] = {}
        for answer in [best] if best.badness else [answer for answer in answers if not answer.badness]:
            tokens, reply = tokens_of(answer.text, request), answer.reply
            features = {**neural_features(reply.log_probability, reply.length, options.length_penalty),
                        FAULTS: (float(answer.badness),)}
            features = {name: values for name, values in features.items() if name in self.weights}
            score = weighted_sum(options.weights or self.weights, features)
            distinct.setdefault(tuple(tokens), Hypothesis(tokens, features, score, []))
        return sorted(distinct.values(), key=lambda hypothesis: -hypothesis.score)


def _judged(reply: Reply, request: Request, task: Task, is_first: bool) -> _Answer:
    cues = () if is_first else cues_of(task.pair)
    text = translation_in(reply.text, task.text, language_name(task.pair.target, "--tgt"), cues)
    copied = [term.source for term in task.terms if term.is_copied]
    seen = fault_in(text, with_terms_in_place(request, request.constraints), task.pair, copied)
    fault = seen if seen is Fault.RAMBLING else reply.fault or seen  # More room would not help one that rambles.
    if fault:
        return _Answer(reply, text, fault, ())
    lacking = find_required(text, request.constraints)[1]
    return _Answer(reply, text, None, lacking, doubt_about(text, task.text, task.pair, copied))
