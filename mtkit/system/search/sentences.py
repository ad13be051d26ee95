"""Translating sentences with a model so that their fixed spans hold, whatever the model does.

The first search leaves a network as free as it can. A sentence whose best draft needs mending, or has run wild, is
searched once more, for several candidates and with every span forced, since a sound candidate reads better than a
mended one.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from mtkit.decoding.context import Documents, Session
from mtkit.decoding.limits import check_constraint_sizes
from mtkit.decoding.mixing import requests_for
from mtkit.decoding.options import SearchOptions
from mtkit.decoding.protocol import Decoder, Hypothesis
from mtkit.formats.languages import base_language
from mtkit.system.finishing import babble
from mtkit.system.finishing.casing import follow_source_case, keep_first_capital
from mtkit.system.finishing.currencies import restore_currencies
from mtkit.system.finishing.negation import LOST_NEGATION, has_lost_negation
from mtkit.system.finishing.ordinal_endings import replace_english_ordinals
from mtkit.system.finishing.orthography import respell
from mtkit.system.finishing.punctuation import LOST_PAIR, Punctuator
from mtkit.system.finishing.quotations import COPIED_QUOTATION, copies_quotation
from mtkit.system.finishing.spacing import close_elisions, follow_source_spacing, keep_marks_at_placeholders
from mtkit.system.finishing.spelt_numbers import CHANGED_NUMBER, changed_numbers
from mtkit.system.finishing.units import restore_units
from mtkit.system.opening.text_chain import TextChain
from mtkit.system.search.draft import Draft
from mtkit.system.search.suggesting import Phrase, with_names_translated, with_suggestions
from mtkit.system.spans.audit import audit
from mtkit.system.spans.kept import NUMBER, TERM, Keeper
from mtkit.system.spans.masking import Prepared, Source, prepare
from mtkit.system.spans.numbers import NumberStyle
from mtkit.system.spans.showing import Showing
from mtkit.system.terms.own_words import OwnWords, Remembered
from mtkit.text.lemmas import lemmatizer
from mtkit.text.typography import Typography

SECOND_SEARCH_CANDIDATES = 5
MOST_FORCED = 7  # spans; a network's search for more is slow, and no better than mending
NO_BABBLE = {LOST_PAIR, COPIED_QUOTATION, CHANGED_NUMBER, LOST_NEGATION}  # faults of a model that has not run wild


class SentenceSearch:
    def __init__(
        self, decoder: Decoder, chain: TextChain, keeper: Keeper, showing: Showing, numbers: NumberStyle,
        is_target_word: Callable[[str], bool], exact_terms: bool,
    ) -> None:
        self._decoder, self._chain, self._keeper, self._is_target_word = decoder, chain, keeper, is_target_word
        self._language, self._numbers = base_language(chain.target_language), numbers if chain.reads_raw_text else None
        target = Typography(chain.target_language, decoder.capabilities.writes_straight_quotes)
        self._punctuator = Punctuator(Typography(chain.source_language), target, chain.apostrophe)
        self._values = self._numbers if NUMBER in keeper.kinds else None  # for units and numbers in words
        self._source_language = base_language(chain.source_language)
        self._showing, self._model, self._remembered = showing, decoder.capabilities, Remembered()
        self._lemma = None if exact_terms else lemmatizer(chain.target_language)
        self._leaves_free = showing.avoids_constraints and chain.reads_raw_text

    def translate(
        self, sources: Sequence[Source], options: SearchOptions, session: Session, empty_lines: Iterable[int] = (),
        phrases: Sequence[Sequence[Phrase]] = (),
    ) -> list[list[Draft]]:
        """For each source the best few drafts with distinct texts, best first; none if the model says nothing.

        `phrases` are those that are suggested for each source.
        """
        phrases = phrases or [()] * len(sources)
        sources = list(map(with_names_translated, sources, phrases))
        for source in sources:  # A term that never becomes a constraint must still be looked for.
            terms = [item.forms for item in source.fixed if item.kind == TERM]
            check_constraint_sizes(source.line, len(terms), sum(len(form.split()) for forms in terms for form in forms))
        own_words = OwnWords(self._decoder, options, self._chain, self._remembered)
        if self._leaves_free and not self._model.reads_text:
            own_words.ask_about(sources)
        showing = replace(self._showing, is_own_word=own_words.include)
        suggest = partial(with_suggestions, chain=self._chain)
        prepared = list(map(suggest, prepare(sources, self._chain, showing), phrases))
        requests = requests_for(self._model, [one.request for one in prepared])
        asked, results = Documents(self._model, session).decode(self._decoder, requests, options, empty_lines)
        if self._chain.reads_raw_text and not self._showing.avoids_constraints:  # to find them in compounds
            own_words.ask_about(sources)
        ranked = self._drafts(prepared, results, own_words)
        again = [index for index, drafts in enumerate(ranked) if not drafts or self._may_improve(drafts[0])]
        if again:
            failed = [self._after(ranked[i][0], sources[i]) if ranked[i] else sources[i] for i in again]
            prepared = list(map(suggest, prepare(failed, self._chain, showing, True), map(phrases.__getitem__, again)))
            requests = [replace(asked[index], tokens=one.request.tokens, constraints=one.request.constraints,
                                suggestions=one.request.suggestions,
                                may_copy=any(COPIED_QUOTATION in draft.faults for draft in ranked[index][:1]),
                                avoids_loops=any(set(draft.faults) - NO_BABBLE for draft in ranked[index][:1]))
                        for index, one in zip(again, prepared, strict=True)]
            wider = replace(options, nbest=max(options.nbest, SECOND_SEARCH_CANDIDATES))
            results = self._decoder.decode(requests_for(self._model, requests), wider)
            for index, drafts in zip(again, self._drafts(prepared, results, own_words), strict=True):
                if any(first.lost and not babble.is_copy(first) for first in ranked[index][:1]):
                    drafts = [draft for draft in drafts if not babble.is_copy(draft)]  # the easy way to keep a span
                if drafts and (not ranked[index] or _supersedes(min(drafts, key=_unsoundness), ranked[index][0])):
                    ranked[index] = drafts
        if self._values:  # These repairs are exact, so they are worth no second search.
            for draft in (draft for drafts in ranked for draft in drafts):
                restore_units(draft, self._values)
                restore_currencies(draft, self._values)
                if self._source_language == "en" != self._language and not self._values.verbatim:
                    replace_english_ordinals(draft, self._language)
        ranked = [_soundest(drafts)[: options.nbest] for drafts in ranked]
        if self._chain.reads_raw_text and self._source_language != self._language:  # It may be right, so it ranks none.
            for draft in (draft for drafts in ranked for draft in drafts):
                draft.faults += [babble.UNTRANSLATED] * babble.is_copy(draft)
        return ranked

    def _after(self, draft: Draft, source: Source) -> Source:
        """For a second search."""
        spelt = changed_numbers(draft, self._values) if self._values and CHANGED_NUMBER in draft.faults else []
        spelt = spelt[:MOST_FORCED]
        lost = [*draft.lost, *(one.span for one in spelt)]
        doubted = lost or [item.span for item in source.fixed if item.span not in draft.restated]
        return source._replace(fixed=sorted([*source.fixed, *spelt]), doubted=doubted)

    def _may_improve(self, draft: Draft) -> bool:
        is_crowded = self._leaves_free and len(draft.prepared.slots) > MOST_FORCED
        return bool(draft.repairs or draft.faults) and not is_crowded

    def _drafts(
        self, prepared: Sequence[Prepared], results: Sequence[Sequence[Hypothesis]], own_words: OwnWords
    ) -> list[list[Draft]]:
        if not prepared:
            return []
        ranked = [[Draft(sentence, hypothesis, self._numbers, self._lemma) for hypothesis in hypotheses]
                  for sentence, hypotheses in zip(prepared, results, strict=True)]
        drafts = [draft for of_sentence in ranked for draft in of_sentence]
        texts = self._chain.restore([draft.tokens() for draft in drafts])
        for draft, text in zip(drafts, texts, strict=True):
            draft.render(text)
        return [self._complete(drafts, own_words) for drafts in ranked]

    def _complete(self, drafts: list[Draft], own_words: OwnWords) -> list[Draft]:
        """Those with some text and all their numbers; none if the best lacks a number, which calls for a new search."""
        with_numbers = [draft for draft in drafts if self._finish(draft, own_words)]
        return [draft for draft in with_numbers if draft.text()] if drafts[0] in with_numbers else []

    def _finish(self, draft: Draft, own_words: OwnWords) -> bool:
        is_raw = self._chain.reads_raw_text
        if is_raw and self._model.reads_subwords:
            babble.remove_stumps(draft, self._is_target_word)
        if is_raw:
            if not self._model.reads_text:
                own_words.remove_doubles(draft, is_exact=self._model.links == "exact")
            draft.faults = babble.faults(draft, self._model.reads_text)
            draft.faults += [COPIED_QUOTATION] * copies_quotation(draft, draft.prepared.source)
            draft.faults += [LOST_NEGATION] * has_lost_negation(draft, self._source_language, self._language)
            if babble.LOOP in draft.faults:
                babble.cut_loops(draft)
        follow_source_case(draft, self._language)
        follow_source_spacing(draft, self._language)
        if is_raw:
            self._punctuator.punctuate(draft)
            close_elisions(draft, self._language)
            if self._model.reads_text:
                respell(draft, self._language)
            keep_marks_at_placeholders(draft)
        has_numbers = audit(draft, self._keeper, self._language, self._numbers)
        if self._model.reads_text:
            keep_first_capital(draft, self._language)
        draft.faults += [CHANGED_NUMBER] * bool(self._values and changed_numbers(draft, self._values))
        return has_numbers


def _unsoundness(draft: Draft) -> tuple[bool, int, int]:
    return CHANGED_NUMBER in draft.faults, len(draft.repairs), len(draft.faults)


def _supersedes(second: Draft, first: Draft) -> bool:
    if first.faults == [COPIED_QUOTATION] and not first.repairs and copies_quotation(second, first.prepared.source):
        return False  # Copied even without its marks, it is a title, a command or another language.
    if first.faults == [LOST_NEGATION] and not first.repairs:  # It may be a right paraphrase.
        return _unsoundness(second) < _unsoundness(first)
    return _unsoundness(second) <= _unsoundness(first)


def _soundest(drafts: list[Draft]) -> list[Draft]:
    least = min(map(_unsoundness, drafts), default=None)
    distinct: dict[str, Draft] = {}
    for draft in drafts:
        if _unsoundness(draft) == least:
            distinct.setdefault(draft.text(), draft)
    return list(distinct.values())
