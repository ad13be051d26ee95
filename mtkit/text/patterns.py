"""Stretches of text that are not language: tags, addresses, placeholders, numbers.

The tokeniser leaves them whole and `translate` carries them into its output, so both use these patterns. They are
written for the `regex` module. Repeats are bounded or anchored, so that no line takes quadratic time.
"""

# Scripts that put no space between a word and an address that follows it.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
IN_WORD = rf"[\w--[{UNSPACED}]]"  # needs (?V1)

_ATTRIBUTE = r"""\s+[\w:.@-]+(?:\s*=\s*(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?"""
_OWN_VALUE = r"""(?<=\w{3})=(?:"[^"<>]*+"|[#\w%.+-]++)"""  # as in the <color=red> of games
TAG = rf"</?[A-Za-z_][\w:.-]*+(?:{_OWN_VALUE})?(?:{_ATTRIBUTE})*+\s*/?>|</?[0-9]+/?>|<!--.{{0,2000}}?-->"

# Brackets belong to a URL only in pairs, and the punctuation after it is the sentence's.
URL_PART = r"""[^\s<>"`()\[\]\p{Pi}\p{Pf}„،؛؟।\u3000-\u303f\uff00-\uffef]"""
URL_PAIR = rf"\({URL_PART}*+\)|\[{URL_PART}*+\]"
URL_BODY = rf"(?:{URL_PART}|{URL_PAIR})+(?<![.,;:!?'…])"
URL = rf"(?<![A-Za-z0-9])(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://|(?i:www\.|mailto:)){URL_BODY}"
EMAIL = rf"(?<![{IN_WORD}.+%-]){IN_WORD}[{IN_WORD}.+%-]{{0,63}}@(?:[{IN_WORD}-]+\.)+[\p{{L}}--[{UNSPACED}]]{{2,}}"

# Flags, width, precision, size and conversion, as gettext's manual has them for C, with strftime's and Java's.
_WIDTH = r"(?:\d+|\*(?:\d+\$)?)"
_CONVERSION = (
    rf"(?:[-+#0]{{1,4}}|[-+#0]?(?:['_^,]|I(?=\d*[diu]))[-+#0]{{0,2}})?{_WIDTH}?(?:\.{_WIDTH}|\.(?=[fs]\b))?"
    r"(?:(?:hh?|ll?|[zZjtLq]|I64)[diouxXeEfFgGaAcCsSn]|[EO][cCxXyYdeHImMSuUVwWbB]\b|<PRI\w+>|[A-Za-z@])"
)
_FIELD = r"[\w.\[\]$-]*+(?:![rsa])?(?::[^\s{}]*+|,\s?-?\w+(?:[,:][^{}]{1,200})?)?"
# Filled from left to right, so they must keep their order. The sign in "20%ige" is none of them.
UNNUMBERED = (
    rf"(?!(?<=\d)%[-,']?\p{{L}}\p{{L}})%{_CONVERSION}|(?<!\d ?)% \d*(?:\.\d+)?l*[dif]\b(?!['’])"
    r"|\{(?::[^\s{}]*+|![^\s{}<]*+)?\}"
)
PLACEHOLDER = "|".join([
    rf"%\([\w.-]+\){_CONVERSION}",  # Python
    rf"%\d+\${_CONVERSION}",  # positional printf
    r"%%|%#@\w+@|%[A-Z][A-Z_]{2,}%|%L[1-9]",  # a literal sign; Apple's plurals; Windows; Qt's localised numbers
    UNNUMBERED,
    r"%[1-9](?![.,]?\d)",  # Qt
    r"\{\d+,choice,(?:[^{}]|\{[^{}]*+\}){1,999}+\}|<%[=#-]?[^<>%]{1,200}%>|\{ [$-][\w-]+ \}",  # Java, ERB, Fluent
    r"\{\w+, ?(?:plural|select|selectordinal),(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\}){1,999}+\}",  # an ICU choice
    r"\{\{\{[^{}]{1,200}\}\}\}|\{\{[^{}]{1,200}\}\}|\{%[^{}]{1,200}%\}",  # templates
    r"[$%#]\{[^{}]{1,200}\}|\$\([A-Za-z_]\w*\)|(?<!\w)\$[A-Za-z_]\w*\$?",  # shell, Ruby, Xcode, Chrome
    rf"\{{{_FIELD}\}}",  # str.format, ICU, .NET
])
COUNT = (  # a placeholder that is filled with a whole number
    r"%(?:\d\$|\(\w+\))?['I,]?(?:hh?|ll?|[zjt])?[diu]|%<PRI[diu]\w+>|%L?n"
    r"|(?:%\(|[%$]?\{+\s*)(?i:n|num|number|count)(?:\)s|(?:, ?number|:d)?\s*\}+)"
)
ENTITY = r"&(?:[A-Za-z][A-Za-z0-9.]{1,40}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"

CODE = r"(?<!`)(?P<ticks>`{1,3})(?![`\s])[^`\n]{1,500}(?<!\s)(?P=ticks)(?!`)"

_PICTURE = r"(?:\p{Emoji_Presentation}|\p{Extended_Pictographic})[\p{Emoji_Modifier}\ufe0e\ufe0f\U000e0020-\U000e007f]*"
EMOJI = rf"\p{{Regional_Indicator}}{{2}}|[0-9#*]\ufe0f?\u20e3|{_PICTURE}(?:\u200d{_PICTURE})*"

# A word, or a mark. Where a script has no spaces, each letter counts as a word.
WORD_OR_MARK = rf"{IN_WORD}+|\S\p{{M}}*"

NO_BREAK_SPACES = "\u00a0\u2007\u2009\u202f"
FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
MINUS_SIGNS = "-−–"  # Typesetters use the en dash for one.
MINUS = rf"(?<![^\s(\[])(?<![\d%]\s)[{MINUS_SIGNS}]"  # and not the dash of a range
NUMBER = rf"(?:(?<![^\s(\[])[-+−])?\d+(?:[.,:/٫٬–-]\d+|['’{NO_BREAK_SPACES}]\d{{3}}(?!\d))*"
RANGE_JOINT = r"(?: ?(?:[-–—~～〜至到]|から|부터) ?| (?:to|until|till|bis|à|a[lu]?|até|tot|až|do|до|по|إلى|تا|से|ถึง) )"
