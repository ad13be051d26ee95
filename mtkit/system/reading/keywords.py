"""Words in capitals that a program reads, such as those of SQL. Other capitals only stress a word."""

from collections.abc import Iterator

import regex

from mtkit.system.spans.raw_patterns import SIGN_OF_CODE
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

_RUN = regex.compile(r"(?<![\w'’-])[A-Z]{2,}+(?:(?: | ?/ ?)[A-Z]{2,}+(?![\w'’]))*+(?![\w'’])")
_BESIDE_PROSE = regex.compile(r"(?<=\p{Ll}[,:]? [(\"']?|[A-Z], )"
                              r"|[A-Z /]{0,100}[A-Z][)\"',.]{0,4}(?:'s)? (?:\p{Ll}|%|\.\.\.)")
# As in "DO NOT DELETE this column".
_STRESSED = regex.compile(r"(?<=\b(?i:not|never|must|please|always) )|(?:DO|NOT|NO|NEVER|MUST|SHOULD|ALWAYS|PLEASE)\b"
                          r"|[A-Z ]{0,100}[A-Z] (?:the|an?|your|this|these|it|them|all|any)\b")
_KIND_AFTER = regex.compile(rf" (?:{_KINDS}|conditions?|list)\b")
# This and _STATEMENT are slow to compile, so that waits until a text needs them.
_OF_SOFTWARE = (
    rf"\b(?:{_KINDS}|SQL|HTTP|(?:sub)?quer(?:y|ies)|(?:column|function|schema|cursor|privilege|variable|transaction)s?"
    r"|not (?:supported|implemented)"
    r"|SELECT|INSERT|ALTER|DISTINCT|INTERSECT|RETURNING|CONCURRENTLY|DEFERRABLE|ROLLBACK|SAVEPOINT|TRUNCATE)\b"
    rf"|{patterns.UNNUMBERED}|{SIGN_OF_CODE}|(?<=\b(?:GET|POST|PUT|PATCH|HEAD|DELETE) )(?:request|method)"
)
_SURELY_SQL = regex.compile(
    r"\b(?:(?:CREATE|ALTER|DROP) (?:TABLE|INDEX|VIEW|DATABASE|SCHEMA|FUNCTION|TRIGGER|COLUMN)|DELETE FROM"
    r"|(?:ORDER|GROUP|PARTITION) BY|(?:LEFT|RIGHT|INNER|OUTER|CROSS) JOIN|(?:PRIMARY|FOREIGN) KEY|NULL)\b"
)
_OPERAND = r"(?:[\w*]++(?:\.[\w*]++)*+(?:\([^()]{0,200}+\))?|'[^']{0,200}+'|\([^()]{0,200}+\)|\?|%s)"
_OPERANDS = rf"{_OPERAND}(?:(?:, ?| ?[=<>!+*]{{1,2}} ?| (?=\()){_OPERAND}){{0,50}}+"
_JOINT = r" (?:[A-Z]{2,}+ )++"
_STATEMENT = (
    rf"\b(?:SELECT (?:DISTINCT )?(?!(?:in|with|without|and|or) ){_OPERANDS} FROM (?!the |your )"
    rf"|UPDATE {_OPERAND} SET |(?:DELETE FROM|INSERT INTO) (?={_OPERAND}(?:;|{_JOINT}| \()))"
    rf"{_OPERANDS}(?:(?<!NULL|ASC|DESC){_JOINT}(?<!(?:NULL|ASC|DESC) ){_OPERANDS}){{0,20}}+(?: [A-Z]{{2,}}+\b)*+;?"
)
# As in "Reply STOP to opt out".
_TO_TYPE = regex.compile(r"(?<=\b(?:[Tt]ype|[Rr]eply(?: with)?|[Tt]ext|[Ee]nter) \"?)[A-Z]{2,}+"
                         r"(?=\"? (?:to|if|for|below|in the)\b)")


def keywords(text: str) -> Iterator[Span]:
    """They may overlap."""
    if text.isupper() or not (runs := list(_RUN.finditer(text))):
        return
    yield from (Span(*found.span()) for found in (*regex.finditer(_STATEMENT, text), *_TO_TYPE.finditer(text)))
    runs = [run for run in runs if _BESIDE_PROSE.match(text, run.start())
            and (_SURELY_SQL.search(run[0]) or not _STRESSED.match(text, run.start()))]
    words = [set(run[0].replace("/", " ").split()) for run in runs]
    has_major = any(own & _MAJOR for own in words)
    is_of_software = has_major and bool(regex.search(_OF_SOFTWARE, text) or _SURELY_SQL.search(text))
    for run, own in zip(runs, words, strict=True):
        if (own & _MAJOR or own <= _MINOR) and (is_of_software or _KIND_AFTER.match(text, run.end())):
            yield Span(*run.span())
