"""Stretches of text that are not language, and that only `translate` knows, since a tokeniser takes them apart.

They are written for the `regex` module. Repeats are bounded or anchored, so that no line takes quadratic time.
"""

from mtkit.decoding.limits import MAX_WORD_CHARACTERS
from mtkit.text.patterns import IN_WORD, UNSPACED, URL_BODY, URL_PAIR, URL_PART

_NAME = r"[A-Za-z0-9_*~+-]++"
_URL_REST = rf"(?:{URL_PART}|{URL_PAIR})*(?<![.,;:!?'…])"
PATH = "|".join([
    rf"(?:(?<!\w)[A-Za-z]:\\|(?<!\S)\\\\(?=\w))(?:[\w.-]++(?: [A-Z(][\w.()-]*+){{1,2}}\\)?(?:{URL_PART}+ [A-Z]\w*\\)?"
    rf"{_URL_REST}",  # Windows
    rf"""(?<![^\s"'=:\p{{Ps}}\p{{Pi}}`])(?:~|\.\.?)?/(?=[A-Za-z._]){_URL_REST}""",  # Unix
    r"(?<![\w\\])[A-Za-z][\w.-]{0,50}+(?:\\(?![nrt]|[abfv]\p{Lu}|\w++[{\[])\w++(?:[.-]\w++)*+)++",  # DOMAIN\user
    # A file's name or a domain. "e.g." and "U.S" have neither a stem nor an ending of that length.
    rf"(?<![{IN_WORD}./\\*~+-])(?:\.?{_NAME}[./\\]){{0,20}}(?=[\w*~+-]{{2}}|\w\.\w\w)(?=[\d_*-]*[A-Za-z]){_NAME}"
    rf"\.(?:[a-z][a-z0-9]{{1,7}}|(?<=\w{{3}}\.)(?:[a-z]|[A-Z]{{3}}))(?![{IN_WORD}]|\.\w)(?::\d+)?(?:/{_URL_REST})?",
    r"(?<!\S)\*?\.[a-z]\w++(?:[./]\w++)*|(?<![\w./-])(?!w/ )(?:[a-z][\w-]*+/)+(?=[.,;:!?]?(?!\S))",
])
CITATION_KEY = (rf"(?<![\w.,])(?:(?i:doi):)?10\.\d{{4,9}}/(?=[^\s/]*\d){URL_BODY}"
                r"|(?i:arxiv):\d{4}\.\d{4,5}(?:v\d+)?")
# Laravel's :name, and the fields of mail merges and of templates.
NAMED_FIELD = (r"""(?<![^\s("'\[]):[a-z][a-z_]++(?![\w:-]*:|['’]\w\w)"""
               r"|(?P<fence>##|@@)[A-Za-z]\w{1,50}+(?P=fence)|%%[A-Z][A-Z_]{2,50}+%%|\*\|[A-Z][\w:]{1,50}+\|\*"
               r"|\[\[[\w.]{1,50}+\]\]|(?<![\w|])\|[A-Za-z][\w-]{1,40}+\|(?![\w|])")
MENTION = rf"(?<![{IN_WORD}@&#])(?:@{IN_WORD}++(?:[.-]{IN_WORD}++)*(?:@\w++(?:\.\w++)+)?|#\p{{L}}\w*+|#\d+[A-Fa-f]\w*+)"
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
_VERSION_BOUND = r"(?:[<>=~!]=|[<>])\d++(?:\.[\d*]\w*+)*+"
_VALUE = r"""(?:[^\s,;'"]|,(?=\w))*[^\s.,;:'")]"""
_REST_OF_FIGURE = r"(?:(?<=\d)[.,:]\d++)*+"  # A model would write anything between the halves of one that is cut.
IDENTIFIER = "(?:" + "|".join([
    # A part of a law: 6(1)(a), 10b-5(c), (a)(i).
    rf"(?<![A-Za-z0-9À-ž_])(?:\d++(?:[A-Za-z]?[.-]\d++){{0,4}}[A-Za-z]?|{_SUBDIVISION})(?:{_SUBDIVISION})++",
    # A time stamp of ISO 8601, which programs read: 2012-03-01T08:00:00.5Z.
    r"(?<![A-Za-z0-9À-ž_])\d{4}[-–]\d\d[-–]\d\dT\d\d:\d\d(?::\d\d(?:[.,]\d++)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?",
    # IPv6 and MAC addresses, and the versions that a package needs.
    r"(?<![\w:])(?=[\d:]*+[A-Fa-f])(?=[A-Fa-f:]*+\d)(?:[\dA-Fa-f]{1,4}+::?){2,7}[\dA-Fa-f]{1,4}+(?!\w)",
    rf"(?<![\w.-])[A-Za-z][\w.-]{{1,50}}+(?=[<>=~!]=){_VERSION_BOUND}(?:, ?{_VERSION_BOUND})*+",
    r"(?<!\S)\^\d++(?:\.\d++)++",
    # The values that a command takes: [on|off].
    r"(?<=[\[{(<])[a-z][\w-]*+(?:\|[a-z][\w-]*+)++(?=[\]})>])",
    # An option.
    rf"(?<![\w%-])(?:--[A-Za-z][\w-]*+|-[a-z][\w-]*+(?:\.\d++)*|-[B-HJ-Z]{_ASCII_END})(?:\[?={_VALUE})?",
    rf"(?<![A-Za-z0-9À-ž_])(?!{_GLUED_QUANTITY})(?:" + "|".join([
        r"[A-Za-z_]\w*+(?:(?:::|->|\.)\w++)*(?:\((?!e?s\))[\w,.]{0,9}\)|\[\w{0,2}\])",  # f(x), a[0]
        r"[a-z]\w*+\((?:-?[\d.]++%?, ?){1,9}-?[\d.]++%?\)",  # rgba(0, 0, 0, 0.5)
        rf"\d++(?:\.\d++)++(?:(?:a|b|rc)\d++|\.[a-z]{{2,4}}){_ASCII_END}",  # 2.0b3, 1.5.txt
        rf"""[A-Za-z_]\w*+(?:=(?:"[^"]{{0,200}}"|{_VALUE})|(?:(?:::|->|[+^]|:(?=[a-z]))\w++)+)""",  # a=b
        r"[a-z]\w*+(?:\.[a-z]++(?=\.))*+\.[a-z]++[A-Z]\w*+",  # core.hooksPath
        r"[A-Z][A-Za-z]++/\d++(?:\.\d++)++",  # HTTP/1.1
        rf"_?[A-Za-z0-9]++(?:_++[A-Za-z0-9]++)+{_ASCII_END}",  # snake_case
        rf"(?:[A-Za-z]++|[A-Z]++-)\d[A-Za-z0-9]*+(?:[.-](?:\d|[A-Z]++\d)[A-Za-z0-9]*+)*{_ASCII_END}",  # mp3, B-52, v1.2
        rf"\d++(?:[A-Z]|[a-z]++\d)[A-Za-z0-9]*+(?:-[A-Za-z]*+\d[A-Za-z0-9]*+)*{_ASCII_END}",  # 5G, 0x1F, 1920x1080
        rf"(?<=\d(?:\s?(?i:[ap]\.?m\.?))?\s){TIME_ZONE}",
        rf"802\.\d\d?[A-Za-z]{{1,2}}{_ASCII_END}",  # a standard for networks, whose "g" is no gram
        rf"[Yy]/[Nn](?:/[A-Za-z?]){{0,9}}{_ASCII_END}",  # the keys that answer a prompt
        rf"N/A{_ASCII_END}",  # It may mean "not available" or "not applicable", and a model has to guess.
        r"[A-Z][A-Za-z]*+[™®℠]",  # a trade mark
        rf"[A-Z]{{1,3}}&[A-Z]{{1,2}}{_ASCII_END}|[A-Z](?:\+\+|#)",  # R&D, C++
    ]) + ")",
]) + ")" + _REST_OF_FIGURE
SIGN_OF_CODE = r"""(?<![\w@#])[A-Za-z]++_[A-Za-z]|(?<![^\s'"`(])--[a-z]"""  # the start of snake_case or of an --option
_STRING = r"""(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+')"""
_ARGUMENT = rf"(?:\w{{1,40}}+=)?(?:{_STRING}|[\w.+-]{{1,40}}+)"
# Code that is typed with no backticks. Its quotation marks are syntax, and those of a language would break it.
CODE_WITH_STRINGS = "|".join([
    rf"(?<![{IN_WORD}.])[a-z_][A-Za-z0-9_.]*+(?:" + "|".join([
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
TEX = r"(?=[$~\\])(?:" + "|".join([
    rf"{TEX_AROUND_PROSE}(*SKIP)(*FAIL)",
    rf"\$\${_HAS_FORMULA_SIGN}[^$\n]{{1,1000}}+\$\$",
    rf"(?<![\w$])\$(?![\s{{(]){_HAS_FORMULA_SIGN}[^$\n]{{1,500}}+(?<![\s=/:+-])\$(?![\w{{(])",  # not "$5 + $10"
    rf"\\\({_HAS_FORMULA_SIGN}.{{1,500}}?\\\)|\\\[{_HAS_FORMULA_SIGN}.{{1,1000}}?\\\]",
    # Any other command, with its arguments. Most that start so are the escapes \n, \r and \t before a word.
    r"~?(?<!\\)\\(?:(?![nrt]|[abfv]\p{Lu}|(?:e|x1[bB])\[\d)[A-Za-z]++(?:_[a-z]++)*+|(?:ref|texttt)(?=\{))"
    r"\*?(?:\[[^\[\]\n]{0,100}+\]){0,2}(?:\{[^{}\n]{0,300}+\}){0,3}",
]) + ")"
# Hyphens that stand for a dash between words. With a space on one side only, as in `--all` and `i--`, they do not.
TYPED_DASH = r"(?P<space> ?)(?=--)(?<=(?<![^\s'-])\p{L}{1,40}[.!?]? ?)(?P<hyphens>-{2,3})(?P=space)(?=\p{L})"
EMOTICON = (r"(?:(?<![\d(])[:;]-?[)(]++|(?<!\S)(?:[:;]-?[DPpO/|]|:'\(|<3|\^_?\^)"
            r"|(?<!\w):(?:[a-z][a-z0-9_-]{1,50}+|[+-]1):)(?!\w)")  # The last is a short code, such as :smile:.
ESCAPE = r"(?:\\[nrt])++"
_LONG = rf"[^\s{UNSPACED}\p{{Tibetan}}<]"
OVERLONG = rf"(?<!\S)(?={_LONG}{{{MAX_WORD_CHARACTERS + 1}}}){_LONG}+(?<![.,;:!?])"  # data, such as base64
