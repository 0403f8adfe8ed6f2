"""What a model may write and a reader must not get: reasoning, images and the tags that clients act on."""

import re

_THOUGHT = r"(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|seed:think|script|style|svg)"
# The start of a block that goes with all that it holds.
BLOCK = (
    rf"(?:<(?P<name>{_THOUGHT})(?: [\w-]+=[^<>\n]{{0,200}})? ?>|\[(?P<name>(?-i:THINK))\]|◁(?P<name>think)▷"
    r"|<\|(?:begin_of|start)_(?P<name>thought|thinking)\|>|<\|channel\|>(?P<name>analysis))"
)

_ALWAYS = r"(?:img|image|iframe|citation|artifact)"
_LOADS = r"(?:picture|source|video|audio|track|embed|object|frame|link|meta|base|input|use|svg|script|style)"
_ATTRIBUTE = r"(?:src|srcset|href|style|background|poster|data|class|classname)"
# The start of a tag. It goes up to `TAG_END`, however far that is.
TAG = (
    rf"(?:<(?: {{0,2}}/ {{0,2}})?{_ALWAYS}(?P<rest>[^\w-]|\Z)|</a(?P<rest>>)"
    # The frames in which the model was shown its sources, which a small one copies.
    r"|</?(?:sources?|notes)(?P<rest>>| \[?S\d)"
    rf"|</?{_LOADS}(?P<rest>/?>|[\s/]{{1,8}}[\w-]{{1,20}} ?[=>])"
    rf"|<[a-z][\w-]{{0,20}}(?P<rest>(?:\s{{1,8}}[\w-]{{1,20}}=\S{{1,60}}){{0,3}}\s{{1,8}}{_ATTRIBUTE} ?=))"
)
TAG_REST = r"""(?:[^<>"'\n]|\n[^<>"'\n]|"[^"\n]*"|'[^'\n]*')*\n?>"""
TAG_END = re.compile(r">|(?=\n\r?\n)")

TOKEN = (
    r"(?:<\|start_(?:citation|artifact)_id\|>[^<\n]{0,200}<\|end_(?:citation|artifact)_id\|>"
    r"|<\|start\|>assistant|<\|channel\|>final|<[|｜][\w▁]{1,40}[|｜]>"
    rf"|</{_THOUGHT}>|(?-i:\[/THINK\])|◁/think▷|\ue200[^\ue201\n]{{0,200}}\ue201)"
)

_ALT = r"(?:[^\[\]\n]|\n[^\[\]\n]|\[[^\[\]\n]*\]){0,300}"
_IMAGE = rf"!\[(?P<alt>{_ALT})\]"
# An inline image, or a link around one, up to its address, which goes up to `ADDRESS_END`.
IMAGE = rf"(?:{_IMAGE}\(|\[{_IMAGE}\([^()\n]*\)\]\()"
IMAGE_BY_NAME = rf"{_IMAGE}\[(?P<name>[^\[\]\n]{{0,100}})\]"
ADDRESS_REST = r"(?:[^()\n]|\([^()\n]*\))*\)"
ADDRESS_END = re.compile(r"\)|(?=\n)")
DEFINITION = r"(?<=\n {0,3})\[(?P<name>[^\[\]\n]{1,100})\]:"
LINE_END = re.compile(r"(?=\n)")

# Agent Stack draws a link to "citation:..." as a citation. An escape or an entity could spell that too.
_SCHEME = r"\s{0,40}<?(?:citation:|[a-z]{0,8}(?:&#|&colon|\\:))"
FORGED_LINK = rf"(?<=\])\({_SCHEME}"
FORGED_DEFINITION = rf"(?<=\]):{_SCHEME}"

# No closing tag is longer.
LONGEST_END = 24


def block_end(name: str) -> re.Pattern[str]:
    name = re.escape(name)
    return re.compile(rf"</{name} ?>|\[/{name}\]|◁/{name}▷|<\|end(?:_of)?_{name}\|>|<\|end\|>", re.IGNORECASE)
