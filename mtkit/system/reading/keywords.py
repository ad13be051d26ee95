"""Words that a program reads: the keywords of SQL, and a quoted name. Other capitals and quotations are prose."""

from collections.abc import Iterator

import regex

from mtkit.text import patterns
from mtkit.text.spans import Span

# Hardly anyone stresses these in a text about software.
_MAJOR = frozenset({
    "ALTER", "ANALYZE", "ARRAY", "BEGIN", "CALL", "CASCADE", "CASE", "CAST", "CHECK", "CLOSE", "CLUSTER", "COLLATE",
    "COLUMN", "COMMENT", "COMMIT", "CONCURRENTLY", "CONFLICT", "CONSTRAINT", "CONTINUE", "COPY", "CREATE", "CURSOR",
    "DATABASE", "DECLARE", "DEFAULT", "DEFERRABLE", "DEFERRED", "DELETE", "DISTINCT", "DROP", "EXECUTE", "EXISTS",
    "EXPLAIN", "FETCH", "FILTER", "FOREIGN", "FUNCTION", "GET", "GRANT", "GROUP", "HAVING", "HEAD", "IDENTITY", "INDEX",
    "INSERT", "INTERSECT", "JOIN", "KEY", "LATERAL", "LIMIT", "LISTEN", "LOCK", "MERGE", "NOTIFY", "NULL", "OFFSET",
    "OPTIONS", "ORDER", "PARTITION", "PATCH", "POST", "PREPARE", "PROCEDURE", "PUT", "RAISE", "RANGE", "RECURSIVE",
    "REFERENCES", "REFRESH", "RESET", "RESTRICT", "RETURN", "RETURNING", "REVOKE", "ROLLBACK", "ROW", "ROWS",
    "SAVEPOINT", "SCHEMA", "SELECT", "SEQUENCE", "SET", "SHOW", "STRICT", "TABLE", "TRANSACTION", "TRIGGER", "TRUNCATE",
    "UNION", "UPDATE", "USING", "VACUUM", "VALUES", "VIEW", "WINDOW",
})
# These are keywords only in a text that has a major one, or before a word such as "clause".
_MINOR = frozenset({
    "AS", "BETWEEN", "BY", "ELSE", "END", "EXCEPT", "FOR", "FROM", "IF", "IN", "INNER", "INSTEAD", "INTO", "LEFT",
    "LIKE", "OF", "ON", "OUT", "OUTER", "OVER", "RIGHT", "THEN", "TO", "UNIQUE", "WHEN", "WHERE", "WITH", "WITHIN",
})
_KINDS = r"(?:clause|statement|quer(?:y|ies)|command|keyword|expression|operator|parameter|constraint|trigger)s?"

_CODE = r"(?<![\w@#])[A-Za-z]++_[A-Za-z]|(?<![^\s'\"`(])--[a-z]"

_RUN = regex.compile(r"(?<![\w'’-])[A-Z]{2,}+(?:(?: | ?/ ?)[A-Z]{2,}+(?![\w'’]))*+(?![\w'’])")
_BESIDE_PROSE = regex.compile(r"(?<=\p{Ll}[,:]? [(\"']?|[A-Z], )|[A-Z /]*[A-Z][)\"',.]{0,4}(?:'s)? (?:\p{Ll}|%|\.\.\.)")
# As in "DO NOT DELETE this column".
_STRESSED = regex.compile(r"(?<=\b(?i:not|never|must|please|always) )|(?:DO|NOT|NO|NEVER|MUST|SHOULD|ALWAYS|PLEASE)\b"
                          r"|[A-Z ]*[A-Z] (?:the|an?|your|this|these|it|them|all|any)\b")
_KIND_AFTER = regex.compile(rf" (?:{_KINDS}|conditions?|list)\b")
_OF_SOFTWARE = regex.compile(
    rf"\b(?:{_KINDS}|SQL|HTTP|(?:sub)?quer(?:y|ies)|(?:column|function|schema|cursor|privilege|variable|transaction)s?"
    r"|not (?:supported|implemented))\b"
    rf"|{patterns.UNNUMBERED}|{_CODE}|(?<=\b(?:GET|POST|PUT|PATCH|HEAD|DELETE) )(?:request|method)"
)
_SURELY_SQL = regex.compile(
    r"\b(?:(?:CREATE|ALTER|DROP) (?:TABLE|INDEX|VIEW|DATABASE|SCHEMA|FUNCTION|TRIGGER|COLUMN)|DELETE FROM"
    r"|(?:ORDER|GROUP|PARTITION) BY|(?:LEFT|RIGHT|INNER|OUTER|CROSS) JOIN|(?:PRIMARY|FOREIGN) KEY|NULL)\b"
    r"|\b(?:SELECT|INSERT|ALTER|DISTINCT|INTERSECT|RETURNING|CONCURRENTLY|DEFERRABLE|ROLLBACK|SAVEPOINT|TRUNCATE)\b"
)
_OPERAND = r"(?:[\w*]++(?:\.[\w*]++)*+(?:\([^()]{0,200}+\))?|'[^']{0,200}+'|\([^()]{0,200}+\)|\?|%s)"
_OPERANDS = rf"{_OPERAND}(?:(?:, ?| ?[=<>!+*]{{1,2}} ?| (?=\()){_OPERAND}){{0,50}}+"
_JOINT = r" (?:[A-Z]{2,}+ )++"
_STATEMENT = regex.compile(
    rf"\b(?:SELECT (?:DISTINCT )?(?!(?:in|with|without|and|or) ){_OPERANDS} FROM |UPDATE {_OPERAND} SET "
    rf"|(?:DELETE FROM|INSERT INTO) (?={_OPERAND}(?:;|{_JOINT}| \()))"
    rf"{_OPERANDS}(?:(?<!NULL|ASC|DESC){_JOINT}(?<!(?:NULL|ASC|DESC) ){_OPERANDS}){{0,20}}+(?: [A-Z]{{2,}}+\b)*+;?"
)
# As in "Reply STOP to opt out".
_TO_TYPE = regex.compile(r"(?<=\b(?:[Tt]ype|[Rr]eply(?: with)?|[Tt]ext|[Ee]nter) \"?)[A-Z]{2,}+"
                         r"(?=\"? (?:to|if|for|below|in the)\b)")
_QUOTED = regex.compile(r"""(?<=(?<![\w`])['"`“‘])[a-z]++(?:-[a-z]++)*+\*?(?=['"”’](?!\w))""")
_NAMES_PART = r"(?:attribute|parameter|keyword|subcommand)s?\b"
_SURELY_NAMED = regex.compile(rf"(?<=\b{_NAMES_PART} .)|[a-z-]++(?:\*|. {_NAMES_PART})")
# In news, a "nuclear" option is none of these.
_MAY_NAME_PART = r"(?:option|argument|function|command|property|flag|field|mode|value|key|type|element|module)s?\b"
_PERHAPS_NAMED = regex.compile(rf"(?<=`|\b{_MAY_NAME_PART} .)|[a-z]++-|[a-z]++. {_MAY_NAME_PART}")


def keywords(text: str) -> list[Span]:
    """They may overlap."""
    return [*_in_capitals(text), *_quoted_names(text)]


def _quoted_names(text: str) -> Iterator[Span]:
    for name in _QUOTED.finditer(text):
        if (_SURELY_NAMED.match(text, name.start()) or regex.search(_CODE, text)
                or _PERHAPS_NAMED.match(text, name.start()) and regex.search(patterns.UNNUMBERED, text)):
            yield Span(*name.span())


def _in_capitals(text: str) -> Iterator[Span]:
    if text.isupper() or not (runs := list(_RUN.finditer(text))):
        return
    yield from (Span(*found.span()) for pattern in (_STATEMENT, _TO_TYPE) for found in pattern.finditer(text))
    runs = [run for run in runs if _BESIDE_PROSE.match(text, run.start())
            and (_SURELY_SQL.search(run[0]) or not _STRESSED.match(text, run.start()))]
    words = [set(run[0].replace("/", " ").split()) for run in runs]
    has_major = any(own & _MAJOR for own in words)
    is_of_software = has_major and bool(_OF_SOFTWARE.search(text) or _SURELY_SQL.search(text))
    for run, own in zip(runs, words, strict=True):
        if (own & _MAJOR or own <= _MINOR) and (is_of_software or _KIND_AFTER.match(text, run.end())):
            yield Span(*run.span())
