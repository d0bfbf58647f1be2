r"""Hancom's equation script as LaTeX.

>>> latex_of("{a+b} over 2 times sqrt {x_1}")
'\\frac{a+b}{2}\\times\\sqrt{x_{1}}'

The result has no backtick, bar or line break, so that it can stand in a code span in a table.
A word that is not known stays as it was typed.
"""

import re

LONGEST = 20_000
DEEPEST = 60
"""A script that is longer, or nested deeper, is kept as text."""


def _commands(names: str) -> dict[str, str]:
    """`a b=c` gives LaTeX's command `a` for the word `a`, and its `c` for the word `b`."""
    pairs = [name.partition("=") for name in names.split()]
    return {word: "\\" + (command or word) for word, _, command in pairs}


_CAPITALS = _commands("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega") | {
    "Alpha": "A",
    "Beta": "B",
    "Epsilon": "E",
    "Zeta": "Z",
    "Eta": "H",
    "Iota": "I",
    "Kappa": "K",
    "Mu": "M",
    "Nu": "N",
    "Omicron": "O",
    "Rho": "P",
    "Tau": "T",
    "Chi": "X",
}
_BY_CASE = {
    **_CAPITALS,
    **{word.upper(): latex for word, latex in _CAPITALS.items()},
    **_commands(
        "LARROW=Leftarrow RARROW=Rightarrow LRARROW=Leftrightarrow UPARROW=Uparrow "
        "DOWNARROW=Downarrow UDARROW=Updownarrow VERT=Vert IMAG=Im Pr"
    ),
    "DEG": r"{}^{\circ}",
}
_SYMBOLS = _commands(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma "
    "tau upsilon phi chi psi omega vartheta varpi varsigma varphi varepsilon aleph hbar imath "
    "jmath ell liter=ell wp ohm=Omega "
    "sin cos tan cot sec csc cosec=csc arcsin arccos arctan sinh cosh tanh coth log ln lg exp "
    "max min lim det gcd mod=bmod dim ker hom arg deg "
    "sum prod coprod int oint dint=iint tint=iiint union=bigcup inter=bigcap smallsum=sum "
    "smallprod=prod smallunion=cup smallinter=cap cap cup sqcap sqcup oplus ominus otimes odot "
    "oslash uplus vee wedge subset supset superset=supset subseteq supseteq in owns notin "
    "le=leq leq ge=geq geq ne=neq neq prec succ lll ggg plusminus=pm minusplus=mp pm mp times "
    "div divide=div cdot circ bullet ast star bigcirc emptyset therefore because identical=equiv "
    "exist=exists doteq sim approx simeq cong equiv asymp diamond forall partial inf=infty "
    "infty infinity=infty lnot propto xor=veebar nabla dagger ddagger not "
    "larrow=leftarrow rarrow=rightarrow lrarrow=leftrightarrow uparrow downarrow "
    "udarrow=updownarrow nwarrow searrow nearrow swarrow hookleft=hookleftarrow "
    "hookright=hookrightarrow mapsto vert cdots ldots vdots ddots dotsaxis=cdots dotslow=ldots "
    "triangle angle msangle=measuredangle sangle=sphericalangle vdash dashv bot perp top models "
    "parallel lbrace rbrace langle rangle lceil rceil lfloor rfloor"
) | {"prime": "'", "centigrade": r"\text{℃}", "fahrenheit": r"\text{℉}", "angstrom": r"\text{Å}"}
_ACCENTS = _commands(
    "hat=widehat check tilde=widetilde acute grave dot ddot bar=overline overline under=underline "
    "underline vec=overrightarrow dyad=overleftrightarrow arch=overgroup box=boxed"
)
_FONTS = {"rm": r"\mathrm", "it": "", "bold": r"\mathbf", "rmbold": r"\mathbf"}
_ARRAYS = {
    **{name: name for name in ("matrix", "pmatrix", "bmatrix", "cases")},
    **dict.fromkeys(("pile", "lpile", "rpile"), "matrix"),
    "dmatrix": "vmatrix",
    "eqalign": "aligned",
}
_INFIXES = {"over": r"\frac", "atop": r"\genfrac{}{}{0pt}{}", "choose": r"\binom"}
_SCRIPTS = {"^": "^", "_": "_", "sup": "^", "sub": "_", "from": "_", "to": "^"}
_KEYWORDS = frozenset(
    [*_ACCENTS, *_FONTS, *_ARRAYS, *_INFIXES, *_SCRIPTS, "sqrt", "root", "of", "binom"]
) | {"left", "right", "lsub", "lsup", "color", "bigg"}
_SIGNS = _commands("<->=leftrightarrow ->=rightarrow <-=leftarrow +-=pm -+=mp <<=ll >>=gg |=vert")
_SIGNS |= _commands("*=ast % $ \\=backslash ․=cdot ~=;") | {"`": ""}
_SIGNS |= {"<=": r"\leq", ">=": r"\geq", "!=": r"\neq", "==": r"\equiv", "||": r"\Vert"}
_DELIMITERS = (
    {sign: sign for sign in "()[]./"}
    | _commands("{ } <=langle >=rangle |=vert ||=Vert vert lbrace rbrace langle rangle")
    | _commands("lceil rceil lfloor rfloor")
)
_IN_TEXT = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "|": r"\textbar{}", "`": " "}
)
_TOKEN = (
    r'"[^"]*"?|\d+/\d+|[A-Za-z\d]+(?:[.,]\d[A-Za-z\d]*)*|[^\W\dA-Za-z_]+'
    r"|<->|<-(?![\d.])|->|\+-|-\+|[<>!=]=|<<|>>|\|\||\S"
)
_LONGEST_WORD = 12
_ENDS = ("}", "right", "#", "&", "")


class _TooDeepError(Exception):
    pass


def latex_of(script: str) -> str:
    try:
        if len(script) <= LONGEST:
            return _Parser(script).whole()
    except _TooDeepError:
        pass
    return _as_text(script)


def _as_text(text: str) -> str:
    return rf"\text{{{' '.join(text.split()).translate(_IN_TEXT)}}}"


def _is_word(letters: str) -> bool:
    return letters in _BY_CASE or letters.lower() in _SYMBOLS or letters.lower() in _KEYWORDS


def _words_in(letters: str) -> list[str]:
    """Part commands from the names that are typed against them: `sinx` and `rmABC`, not `costs`."""
    if not _is_word(letters) and len(letters) <= 2 * _LONGEST_WORD:
        for size in range(min(len(letters) - 1, _LONGEST_WORD), 1, -1):
            word, rest = letters[:size], letters[size:]
            if _is_word(word) and (size > 2 or word in ("rm", "it", "ln", "pi")):
                if word == "rm" or (word.islower() and (len(rest) == 1 or rest.isupper())):
                    return [word, *_words_in(rest)]
                if len(rest) > 2 and _is_word(rest):
                    return [word, rest]
    return [letters]


def _terms(token: str) -> list[list[str]]:
    """The terms in a token. `2pi` is one term of two parts, and `1over2` is three terms."""
    if not token[0].isalnum() or not token.isascii():
        return [[token]]
    terms: list[list[str]] = [[]]
    for piece in re.findall("[A-Za-z]+|[^A-Za-z]+", token):
        for word in _words_in(piece):
            if word.lower() in _KEYWORDS:
                terms += [[word], []]
            else:
                terms[-1].append(word)
    return [term for term in terms if term]


def _join(parts: list[str]) -> str:
    """Join, with a space only between a command and a letter, two numbers or two words."""
    joined: list[str] = []
    for part in filter(None, parts):
        last = joined[-1][-_LONGEST_WORD * 2 :] if joined else ""
        if part[0].isalpha() and re.search(r"\\[A-Za-z]+$", last):
            joined.append(" ")
        elif re.match(r".?\d \d|[가-힣]\} \\text", f"{last[-2:]} {part[:5]}"):
            joined.append(r"\,")
        joined.append(part)
    return "".join(joined)


class _Parser:
    """Parses by descent. Braces and brackets that do not pair are forgiven, as in Hangul."""

    def __init__(self, script: str) -> None:
        self._terms = [term for token in re.findall(_TOKEN, script) for term in _terms(token)]
        self._terms.reverse()
        self._font = ""
        self._depth = 0

    def whole(self) -> str:
        parts = []
        while self._terms:
            parts.append(self._lines(""))
            if self._take() == "right":
                parts.append(self._delimiter().strip("."))
        return _join(parts)

    def _next(self) -> str:
        return "".join(self._terms[-1]).lower() if self._terms else ""

    def _take(self) -> str:
        return "".join(self._terms.pop()).lower() if self._terms else ""

    def _lines(self, environment: str) -> str:
        """Up to the closing brace. `#` starts a line and `&` a column."""
        rows = [[self._sequence()]]
        while self._next() in ("#", "&"):
            if self._take() == "#":
                rows.append([])
            rows[-1].append(self._sequence())
        rows = [row for row in rows if any(row)]
        if environment in ("", "aligned") and len(rows) < 2:
            return _join(rows[0]) if rows else ""
        if environment == "cases":  # writers pad with `&&`, and LaTeX allows two columns
            rows = [[row[0], _join(row[1:])] for row in rows]
        body = r" \\ ".join(" & ".join(row) for row in rows)
        environment = environment or "aligned"
        return rf"\begin{{{environment}}}{body}\end{{{environment}}}"

    def _sequence(self) -> str:
        parts: list[str] = []
        opened: list[int] = []
        start = 0  # of the last term, which is all of `(a+b)`
        while (word := self._next()) not in _ENDS:
            if word in _INFIXES:
                self._take()
                above = _join(parts[start:])
                parts[start:] = [f"{_INFIXES[word]}{{{above}}}{{{self._denominator()}}}"]
                opened = [at for at in opened if at < start]
            elif part := self._scripted():
                start = len(parts)
                if word == "(":
                    opened.append(start)
                elif word == ")" and opened:
                    start = opened.pop()
                parts.append(part)
        return _join(parts)

    def _denominator(self) -> str:
        self._skip_spaces()
        parts: list[str] = []
        depth = 0
        while (word := self._next()) not in _ENDS and (depth > 0 or not any(parts)):
            depth += (word == "(") - (word == ")")
            parts.append(self._scripted())
        return _join(parts)

    def _skip_spaces(self) -> None:
        while self._next() in ("`", "~"):
            self._take()

    def _scripted(self) -> str:
        """A term with what is set above and below it."""
        base = "{}" if self._next() in ("^", "_") else self._term()
        used = ""
        while True:
            while self._next() == "`" or (self._next() == "it" and base):
                if self._take() == "it":
                    self._font = ""
            word = self._next()
            if word in ("lsub", "lsup"):
                self._take()
                base = f"{{}}{_SCRIPTS[word[1:]]}{{{self._argument()}}}{base}"
            elif word in _SCRIPTS and (word not in ("from", "to") or base.startswith("\\")):
                sign = _SCRIPTS[self._take()]
                if sign in used or not base:
                    base, used = f"{{{base}}}", ""
                base += f"{sign}{{{self._argument()}}}"
                used += sign
            elif word in ("prime", "'") and base:
                self._take()
                base, used = f"{{{base}}}'" if used else base + "'", ""
            else:
                return base

    def _argument(self) -> str:
        self._skip_spaces()
        sign = self._take() if self._next() in ("-", "+") else ""
        while self._next() in _FONTS:
            self._font = _FONTS[self._take()]
        return sign if self._next() in _ENDS else sign + self._term(is_argument=True)

    def _term(self, is_argument: bool = False) -> str:
        self._depth += 1
        if self._depth > DEEPEST:
            raise _TooDeepError
        word, term = self._next(), self._terms.pop()
        if word == "{":
            latex = self._group("")
            is_base = self._next() in _SCRIPTS and not is_argument
            latex = f"{{{latex}}}" if is_base else latex
        elif word in _KEYWORDS and word.isalpha():
            latex = self._command(word, term[0])
        else:
            latex = _join([self._atom(part) for part in term])
        self._depth -= 1
        return latex

    def _group(self, environment: str) -> str:
        font = self._font
        latex = self._lines(environment)
        if self._next() == "}":
            self._take()
        self._font = font
        return latex

    def _command(self, word: str, typed: str) -> str:
        if word in _FONTS:
            self._font = _FONTS[word]
            return ""
        if word in _ACCENTS:
            return f"{_ACCENTS[word]}{{{self._argument()}}}"
        if word in _ARRAYS and self._next() == "{":
            self._take()
            return self._group(_ARRAYS[word])
        if word == "left":
            opening, inside = self._delimiter(), self._lines("")
            closing = self._delimiter() if self._next() == "right" and self._take() else "."
            return _join([rf"\left{opening}", inside, rf"\right{closing}"])
        if word in ("sqrt", "root"):
            first = self._argument()
            if self._next() != "of":
                return rf"\sqrt{{{first}}}"
            self._take()
            return rf"\sqrt[{{{first}}}]{{{self._argument()}}}"
        if word == "binom":
            return rf"\binom{{{self._argument()}}}{{{self._argument()}}}"
        if word == "color":
            self._argument()
        return "" if word in ("color", "bigg") else _as_text(f" {typed} ")

    def _delimiter(self) -> str:
        return _DELIMITERS[self._take()] if self._next() in _DELIMITERS else "."

    def _atom(self, text: str) -> str:
        if text[0] == '"':
            return _as_text(text.strip('"'))
        if known := _BY_CASE.get(text) or _SYMBOLS.get(text.lower()):
            return known
        if text in ("^", "_"):
            return ""
        if not text.isalpha():
            return _SIGNS.get(text, text)
        if not text.isascii():
            return _as_text(text) if text[0] >= "\u1100" else text
        return f"{self._font}{{{text}}}" if self._font else text
