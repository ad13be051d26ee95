"""Random back-off models, and their definition written out. A model maps an n-gram to (log10 p, back-off)."""


def random_ngrams(rng, words, order):
    """Every n-gram has its prefix, but often not its suffix, as after entropy pruning."""

    def values():
        return round(rng.uniform(-3, -0.1), 3), rng.choice([0.0, round(rng.uniform(-1, 0.2), 3)])

    ngrams = {(word,): values() for word in ["<unk>", "<s>", "</s>", *words]}
    for length in range(1, order):
        contexts = [ngram for ngram in ngrams if len(ngram) == length and ngram[-1] not in ("</s>", "<unk>")]
        for context in contexts:
            ngrams |= {(*context, word): values() for word in rng.sample([*words, "</s>"], 2)}
    return ngrams


def ngrams_of_random_text(rng, words, order):
    """As an estimator gives them: every part of an n-gram is one too, and only contexts have back-off weights."""
    texts = [("<s>", *rng.choices(words, k=rng.randint(3, 7)), "</s>") for _ in range(6)]
    seen = {text[start : start + size] for text in texts for start in range(len(text)) for size in range(1, order + 1)}
    contexts = {ngram[:-1] for ngram in seen}
    return {
        ngram: (round(rng.uniform(-3, -0.1), 3), round(rng.uniform(-1, 0), 3) if ngram in contexts else 0.0)
        for ngram in sorted(seen | {("<unk>",)})
    }


def write_arpa(path, ngrams):
    order = max(map(len, ngrams))
    by_order = [[ngram for ngram in ngrams if len(ngram) == length] for length in range(1, order + 1)]
    lines = ["\\data\\", *(f"ngram {length}={len(group)}" for length, group in enumerate(by_order, 1))]
    for length, group in enumerate(by_order, 1):
        lines += ["", f"\\{length}-grams:"]
        for ngram in group:
            probability, backoff = ngrams[ngram]
            lines.append(f"{probability}\t{' '.join(ngram)}" + (f"\t{backoff}" if length < order else ""))
    path.write_text("\n".join([*lines, "", "\\end\\", ""]))
    return path


def log10_probability(ngrams, sentence):
    order = max(map(len, ngrams))

    def conditional(ngram):
        if ngram in ngrams:
            return ngrams[ngram][0]
        return ngrams.get(ngram[:-1], (0, 0))[1] + conditional(ngram[1:])

    words = ("<s>", *(word if (word,) in ngrams else "<unk>" for word in sentence), "</s>")
    return sum(conditional(words[max(end - order, 0) : end]) for end in range(2, len(words) + 1))
