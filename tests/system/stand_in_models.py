"""Decoders with no model behind them, and a system for them to run in."""

import random

from mtkit.decoding.capabilities import Capabilities
from mtkit.decoding.checks import check_request
from mtkit.decoding.protocol import Hypothesis
from mtkit.text.written import cut

DICTIONARY = {
    "the": "der", "a": "ein", "dog": "Hund", "cat": "Katze", "runs": "läuft", "sleeps": "schläft", "red": "rot",
    "sees": "sieht", "and": "und", "man": "Mann", "eats": "isst", "outside": "draußen", "file": "Datei",
    "files": "Dateien", "one": "eine", "save": "speichern", "percent": "%", "two": "2", "less": "&lt;",
}
PRETRAINED = Capabilities(constraints="costly", links="exact", reads_text=True, knows=lambda word: True)
MANIFEST = """format_version = 1
source_language = "{source}"
target_language = "{target}"
models = []
before = [{{step = "tokenize", lowercase = true}}]
after = [{{step = "undo-truecase"}}, {{step = "detokenize"}}]
"""


class WordForWord:
    """Honours constraints, and can reverse the order of the words before the final stop."""

    capabilities, weights = Capabilities(constraints="free", links="exact"), {}

    def __init__(self, backwards=False):
        self.backwards, self.requests = backwards, []

    def decode(self, requests, options):
        self.requests += requests
        return [[hypothesis(self.phrases(request))] for request in requests]

    def phrases(self, request):
        check_request(request, self.capabilities)
        phrases = {index: [(DICTIONARY.get(token, token), [index])] for index, token in enumerate(request.tokens)}
        for constraint in request.constraints:
            span = range(constraint.start, constraint.end)
            phrases |= {index: [] for index in span}
            phrases[constraint.start] = [(token, span) for token in constraint.alternatives[-1]]
        phrases = list(phrases.values())
        end = len(phrases) - (request.tokens[-1] == ".")
        return phrases[:end][::-1] + phrases[end:] if self.backwards else phrases


class Unruly(WordForWord):
    """Drops, repeats, shuffles and invents words, with links that are wrong or absent."""

    JUNK = ["7", "10", ":", "30", "%", "%s", "{", "}", "s", "`", "&lt;", "&gt;", "&amp;", "&lt;b&gt;", "🍕", "x", "/",
            "www.junk.example", "-", ",", "'s"]

    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)

    def phrases(self, request):
        words = [word for phrase in super().phrases(request) for word in phrase]
        words = [word for word in words for _ in range(self.random.choice([0, 1, 1, 1, 2]))]
        words += [(self.random.choice(self.JUNK), [0]) for _ in range(self.random.randrange(5))]
        self.random.shuffle(words)
        anywhere = [self.random.randrange(len(request.tokens))]
        return [[(token, self.random.choice([links, links, [], anywhere])) for token, links in words]]


class Scripted:
    """Gives these hypotheses, written as `token:source ...`, whatever it is asked."""

    capabilities, weights = WordForWord.capabilities, {}

    def __init__(self, *hypotheses):
        self.hypotheses = [[word.rpartition(":") for word in text.split()] for text in hypotheses]

    def decode(self, requests, options):
        ranked = [Hypothesis([token for token, _, _ in words], {}, -rank,
                             [(int(source), index) for index, (_, _, source) in enumerate(words) if source])
                  for rank, words in enumerate(self.hypotheses)]
        return [ranked[: options.nbest] for _ in requests]


def hypothesis(phrases):
    words = [word for phrase in phrases for word in phrase]
    links = [(source, target) for target, (_, sources) in enumerate(words) for source in sources]
    return Hypothesis([token for token, _ in words], {"Length0": [len(words)]}, -len(words), links)


class Writing:
    """A pretrained model that gives one text whatever it reads, with no word links, as a chat model has none."""

    capabilities = PRETRAINED
    weights = {}

    def __init__(self, text):
        self.text, self.searches = text, []

    def decode(self, requests, options):
        self.searches += requests
        return [[Hypothesis(cut(self.text), {}, 0, [])] for _ in requests]
