"""Stretches of text that are not language: tags, addresses, placeholders, numbers.

The tokeniser leaves them whole and `translate` carries them into its output, so both use these patterns. They are
written for the `regex` module. Repeats are bounded or anchored, so that no line takes quadratic time.
"""

# Scripts that put no space between a word and an address that follows it.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = rf"[\w--[{UNSPACED}]]"  # needs (?V1)

_ATTRIBUTE = r"""\s+[\w:.@-]+(?:\s*=\s*(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?"""
TAG = rf"</?[A-Za-z_][\w:.-]*+(?:{_ATTRIBUTE})*+\s*/?>|</?[0-9]+/?>|<!--.{{0,2000}}?-->"

# Brackets belong to a URL only in pairs, and the punctuation after it is the sentence's.
_URL_PART = r"""[^\s<>"`()\[\]\p{Pi}\p{Pf}„،؛؟।\u3000-\u303f\uff00-\uffef]"""
_URL_PAIR = rf"\({_URL_PART}*+\)|\[{_URL_PART}*+\]"
URL = (
    rf"(?<![A-Za-z0-9])(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://|(?i:www\.|mailto:))"
    rf"(?:{_URL_PART}|{_URL_PAIR})+(?<![.,;:!?'…])"
)
EMAIL = rf"(?<![{_WORD}.+%-]){_WORD}[{_WORD}.+%-]{{0,63}}@(?:[{_WORD}-]+\.)+[\p{{L}}--[{UNSPACED}]]{{2,}}"

_CONVERSION = r"[-+#0]?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:(?:hh?|ll?|[zjtLq])[diouxXfgs]|[A-Za-z@])"
_FIELD = r"[\w.\[\]$-]*+(?:![rsa])?(?::[^\s{}]*+|,\s?\w+(?:,\s?[\w:#.]+)?)?"
# Filled from left to right, so they must keep their order. The sign in "20%ige" is none of them.
UNNUMBERED = rf"(?!(?<=\d)%\p{{L}}\p{{L}})%{_CONVERSION}|\{{(?:[!:][^\s{{}}]*+)?\}}"
PLACEHOLDER = "|".join([
    rf"%\([\w.-]+\){_CONVERSION}",  # Python
    rf"%\d+\${_CONVERSION}",  # positional printf
    r"%%|%#@\w+@|%[A-Z][A-Z_]{2,}%",  # a literal sign; Apple's plurals; Windows
    UNNUMBERED,
    r"%[1-9](?![.,]?\d)",  # Qt
    r"\{\w+, ?(?:plural|select|selectordinal),(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\}){1,999}+\}",  # an ICU choice
    r"\{\{\{[^{}]{1,200}\}\}\}|\{\{[^{}]{1,200}\}\}|\{%[^{}]{1,200}%\}",  # templates
    r"[$%#]\{[^{}]{1,200}\}|\$\([A-Za-z_]\w*\)|(?<!\w)\$[A-Za-z_]\w*\$?",  # shell, Ruby, Xcode, Chrome
    rf"\{{{_FIELD}\}}",  # str.format, ICU, .NET
])
ENTITY = r"&(?:[A-Za-z][A-Za-z0-9.]{1,40}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"

CODE = r"(?<!`)(?P<ticks>`{1,3})(?![`\s])[^`\n]{1,500}(?<!\s)(?P=ticks)(?!`)"

_PICTURE = r"(?:\p{Emoji_Presentation}|\p{Extended_Pictographic})[\p{Emoji_Modifier}\ufe0e\ufe0f\U000e0020-\U000e007f]*"
EMOJI = rf"\p{{Regional_Indicator}}{{2}}|[0-9#*]\ufe0f?\u20e3|{_PICTURE}(?:\u200d{_PICTURE})*"

# A word, or a mark. Where a script has no spaces, each letter counts as a word.
WORD_OR_MARK = rf"{_WORD}+|\S\p{{M}}*"

NO_BREAK_SPACES = "\u00a0\u2007\u2009\u202f"
NUMBER = rf"(?:(?<![^\s(\[])[-+−])?\d+(?:[.,:/٫٬–-]\d+|['’{NO_BREAK_SPACES}]\d{{3}}(?!\d))*"
