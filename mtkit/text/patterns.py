"""Stretches of text that are not language: tags, addresses, placeholders, numbers.

The tokeniser leaves them whole and `translate` carries them into its output, so both use these patterns. They are
written for the `regex` module. Repeats are bounded or anchored, so that no line takes quadratic time.
"""

from mtkit.decoding.limits import MAX_WORD_CHARACTERS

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
WORD_OR_MARK = rf"{_WORD}+|\S\p{{M}}*"

NO_BREAK_SPACES = "\u00a0\u2007\u2009\u202f"
FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
MINUS_SIGNS = "-−–"  # Typesetters use the en dash for one.
MINUS = rf"(?<![^\s(\[])(?<![\d%]\s)[{MINUS_SIGNS}]"  # and not the dash of a range
NUMBER = rf"(?:(?<![^\s(\[])[-+−])?\d+(?:[.,:/٫٬–-]\d+|['’{NO_BREAK_SPACES}]\d{{3}}(?!\d))*"
RANGE_JOINT = r"(?: ?(?:[-–—~～〜至到]|から|부터) ?| (?:to|until|till|bis|à|a[lu]?|até|tot|až|do|до|по|إلى|تا|से|ถึง) )"

# The rest are known only to `translate`.
_NAME = r"[A-Za-z0-9_*~+-]++"
_URL_REST = rf"(?:{_URL_PART}|{_URL_PAIR})*(?<![.,;:!?'…])"
PATH = "|".join([
    rf"(?:(?<!\w)[A-Za-z]:\\|(?<!\S)\\\\(?=\w))(?:[\w.-]++(?: [A-Z(][\w.()-]*+){{1,2}}\\)?(?:{_URL_PART}+ [A-Z]\w*\\)?"
    rf"{_URL_REST}",  # Windows
    rf"""(?<![^\s"'=:\p{{Ps}}\p{{Pi}}`])(?:~|\.\.?)?/(?=[A-Za-z._]){_URL_REST}""",  # Unix
    r"(?<![\w\\])[A-Za-z][\w.-]{0,50}+(?:\\(?![nrt]|[a-z]++[{\[])\w++(?:[.-]\w++)*+)++",  # DOMAIN\user
    # A file's name or a domain. "e.g." and "U.S" have neither a stem nor an ending of that length.
    rf"(?<![{_WORD}./\\*~+-])(?:\.?{_NAME}[./\\]){{0,20}}(?=[\w*~+-]{{2}}|\w\.\w\w)(?=[\d_*-]*[A-Za-z]){_NAME}"
    rf"\.(?:[a-z][a-z0-9]{{1,7}}|(?<=\w{{3}}\.)(?:[a-z]|[A-Z]{{3}}))(?![{_WORD}]|\.\w)(?::\d+)?(?:/{_URL_REST})?",
    r"(?<!\S)\*?\.[a-z]\w++(?:[./]\w++)*|(?<![\w./-])(?!w/ )(?:[a-z][\w-]*+/)+(?=[.,;:!?]?(?!\S))",
])
MENTION = rf"(?<![{_WORD}@&#])(?:@{_WORD}++(?:[.-]{_WORD}++)*(?:@\w++(?:\.\w++)+)?|#\p{{L}}\w*+|#\d+[A-Fa-f]\w*+)"
TELEPHONE = (
    r"(?<![\w+])(?:\+(?=(?:[ .()-]{0,2}\d){7})"  # With fewer digits it is a quantity, such as +2.5.
    r"\d{1,4}(?:[ .-]?\(\d{1,5}\)|[ .-]\d{1,8}|\d{6,12}){1,7}|\(\d{2,5}\) ?\d{3,4}[ -]?\d{3,4}"
    r"|1-8\d\d(?:-[A-Z\d]{1,10}){1,3}\b)"  # 1-800-FLOWERS
)
TIME_ZONE = r"(?:UTC|GMT|BST|CES?T|[ECMP][SD]T)\b"
_ASCII_END = r"(?![A-Za-z0-9À-ž_])"
_SUBDIVISION = r"\((?:\d{1,3}[a-z]?|[A-Za-z]|[ivx]{2,5})\)"
CURRENCY_CODE = "(?:USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|SEK|NOK|DKK|CZK|PLN)"
# Quantities that look like names, and need the target language's separators: EUR12.50, Rs1,500, 2x0.5.
_GLUED_QUANTITY = (rf"{CURRENCY_CODE}\d++[.,]\d|[A-Z][A-Za-z]{{0,2}}\d{{1,3}},\d{{3}}(?!\d)"
                   r"|(?:\d++x){1,3}\d++(?!,\d{3,}x)[.,]\d")
_VALUE = r"""(?:[^\s,;'"]|,(?=\w))*[^\s.,;:'")]"""
_REST_OF_FIGURE = r"(?:(?<=\d)[.,:]\d++)*+"  # A model would write anything between the halves of one that is cut.
IDENTIFIER = "(?:" + "|".join([
    # A part of a law: 6(1)(a), 10b-5(c), (a)(i).
    rf"(?<![A-Za-z0-9À-ž_])(?:\d++(?:[A-Za-z]?[.-]\d++){{0,4}}[A-Za-z]?|{_SUBDIVISION})(?:{_SUBDIVISION})++",
    # An option.
    rf"(?<![\w%-])(?:--[A-Za-z][\w-]*+|-[a-z][\w-]*+(?:\.\d++)*|-[B-HJ-Z]{_ASCII_END})(?:\[?={_VALUE})?",
    rf"(?<![A-Za-z0-9À-ž_])(?!{_GLUED_QUANTITY})(?:" + "|".join([
        r"[A-Za-z_]\w*+(?:(?:::|->|\.)\w++)*(?:\((?!e?s\))[\w,.]{0,9}\)|\[\w{0,2}\])",  # f(x), a[0]
        rf"""[A-Za-z_]\w*+(?:=(?:"[^"]{{0,200}}"|{_VALUE})|(?:(?:::|->|[+^]|:(?=[a-z]))\w++)+)""",  # a=b
        rf"[A-Za-z0-9]++(?:_++[A-Za-z0-9]++)+{_ASCII_END}",  # snake_case
        rf"(?:[A-Za-z]++|[A-Z]++-)\d[A-Za-z0-9]*+(?:[.-](?:\d|[A-Z]++\d)[A-Za-z0-9]*+)*{_ASCII_END}",  # mp3, B-52, v1.2
        rf"\d++(?:[A-Z]|[a-z]++\d)[A-Za-z0-9]*+(?:-[A-Za-z]*+\d[A-Za-z0-9]*+)*{_ASCII_END}",  # 5G, 0x1F, 1920x1080
        rf"(?<=\d(?:\s?(?i:[ap]\.?m\.?))?\s){TIME_ZONE}",
        rf"802\.\d\d?[A-Za-z]{{1,2}}{_ASCII_END}",  # a standard for networks, whose "g" is no gram
        r"[A-Z][A-Za-z]*+[™®℠]",  # a trade mark
        rf"[A-Z]{{1,3}}&[A-Z]{{1,2}}{_ASCII_END}|[A-Z](?:\+\+|#)",  # R&D, C++
    ]) + ")",
]) + ")" + _REST_OF_FIGURE
_STRING = r"""(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+')"""
_ARGUMENT = rf"(?:\w{{1,40}}+=)?(?:{_STRING}|[\w.+-]{{1,40}}+)"
# Code that is typed with no backticks. Its quotation marks are syntax, and those of a language would break it.
CODE_WITH_STRINGS = "|".join([
    rf"(?<![{_WORD}.])[a-z_][A-Za-z0-9_.]*+(?:" + "|".join([
        rf"""\((?=[^()]{{0,200}}["']){_ARGUMENT}(?:, ?{_ARGUMENT}){{0,9}}\)""",  # open("a", "w")
        rf"(?:\[{_STRING}\])++",  # row["id"]
        r""" [=!]?= (?:"[a-z][^"\s]{0,50}+"|'[a-z][^'\s]{0,50}+')""",  # mode = "auto"
    ]) + ")",
    rf"\{{(?= ?{_STRING} ?:)(?:[^{{}}]|\{{[^{{}}]{{0,500}}+\}}){{1,500}}+\}}",  # {"id": 5}
    rf"\[{_STRING}(?:, ?{_STRING}){{1,50}}+\]",  # ["a", "b"]
    r'(?<![^\s(])""(?![^\s.,;:)])',
])
_HAS_FORMULA_SIGN = r"(?=(?:[^$\\\n]|\\(?![)\]])){0,500}?(?:[\^_=<>+]|\\[A-Za-z]|\w\())"
# The braces of these TeX commands hold prose, and so are a pair of marks around it.
TEX_AROUND_PROSE = (r"\\(?:emph|text(?:bf|it|sc|sf|sl)|underline|footnote|caption|title"
                    r"|(?:chapter|(?:sub){0,2}section|paragraph)\*?)\{")
TEX = "|".join([
    rf"{TEX_AROUND_PROSE}(*SKIP)(*FAIL)",
    rf"\$\${_HAS_FORMULA_SIGN}[^$\n]{{1,1000}}+\$\$",
    rf"(?<![\w$])\$(?![\s{{(]){_HAS_FORMULA_SIGN}[^$\n]{{1,500}}+(?<![\s=/:+-])\$(?![\w{{(])",  # not "$5 + $10"
    rf"\\\({_HAS_FORMULA_SIGN}.{{1,500}}?\\\)|\\\[{_HAS_FORMULA_SIGN}.{{1,1000}}?\\\]",
    # Any other command, with its arguments. Most that start so are the escapes \n, \r and \t before a word.
    r"~?(?<!\\)\\(?:(?![nrt]|[abfv]\p{Lu})[A-Za-z]++|(?:ref|texttt)(?=\{))\*?"
    r"(?:\[[^\[\]\n]{0,100}+\]){0,2}(?:\{[^{}\n]{0,300}+\}){0,3}",
])
# Hyphens that stand for a dash between words. With a space on one side only, as in `--all` and `i--`, they do not.
TYPED_DASH = r"(?P<space> ?)(?=--)(?<=(?<![^\s'-])\p{L}{1,40}[.!?]? ?)(?P<hyphens>-{2,3})(?P=space)(?=\p{L})"
EMOTICON = r"(?:(?<![\d(])[:;]-?[)(]++|(?<!\S)(?:[:;]-?[DPpO/|]|:'\(|<3|\^_?\^))(?!\w)"
ESCAPE = r"(?:\\[nrt])++"
_LONG = rf"[^\s{UNSPACED}\p{{Tibetan}}<]"
OVERLONG = rf"(?<!\S)(?={_LONG}{{{MAX_WORD_CHARACTERS + 1}}}){_LONG}+(?<![.,;:!?])"  # data, such as base64
