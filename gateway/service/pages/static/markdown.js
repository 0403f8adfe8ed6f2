// The Markdown that answers use, as elements: paragraphs, headings, lists, quotes, tables, code and emphasis.
// Raw HTML stays text, and no link or image is made. Claims are ranges of the source, so their edges travel through
// the parser as private-use characters.

import { element } from "./dom.js";

const OPEN = "\ue000";
const CLOSE = "\ue001";
const FENCE = /^\s*(`{3,}|~{3,})[^`]*$/;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)/;
const RULE = /^ {0,3}([-*_=])(?: *\1){2,} *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^(\s*)(?:[-*+]|(\d{1,9})[.)])\s+/;
const DELIMITER = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const INLINE = new RegExp(
  [
    String.raw`\\(?<escaped>[!-/:-@[-\x60{-~])`,
    String.raw`(?<ticks>\x60+)(?<code>[^\x60]+)\k<ticks>`,
    String.raw`(?<image>!)?\[(?<label>[^[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*(?: "[^"]*")?\)`,
    String.raw`(?<stars>\*{1,3}|~~)(?<starred>[^\s*](?:[^]*?[^\s\\])??)\k<stars>(?!\*)`,
    String.raw`(?<![\p{L}\p{N}_])(?<bars>_{1,3})(?<barred>[^\s_](?:[^]*?[^\s\\])??)\k<bars>(?![\p{L}\p{N}_])`,
    String.raw`&(?<entity>lt|gt|amp|quot|nbsp);`,
  ].join("|"),
  "gu",
);
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"', nbsp: "\u00a0" };

// ranges are {start, end, skip, wrap}, in order. wrap(fragment) gives the element that stands for a range's content,
// and the next `skip` characters are left out.
export function renderMarkdown(source, ranges = []) {
  const text = source.replace(/[\ue000\ue001]/g, "\ufffd");
  let marked = "";
  let position = 0;
  for (const { start, end, skip } of ranges) {
    marked += text.slice(position, start) + OPEN + text.slice(start, end) + CLOSE;
    position = end + skip;
  }
  const root = element("div", {}, ...blocks((marked + text.slice(position)).split(/\r\n?|\n/)));
  wrapRanges(root, ranges);
  return [...root.childNodes];
}

function* blocks(lines) {
  let at = 0;
  const take = (belongs) => {
    const first = at++;
    while (at < lines.length && belongs(lines[at], at)) at++;
    return lines.slice(first, at);
  };
  const opensTable = (index) => lines[index].includes("|") && DELIMITER.test(lines[index + 1] ?? "");
  const opensBlock = (line) => [FENCE, HEADING, RULE, QUOTE, ITEM].some((pattern) => pattern.test(line));

  while (at < lines.length) {
    const line = lines[at];
    if (!line.trim()) {
      at++;
    } else if (FENCE.test(line)) {
      const code = take((next) => !next.trim().startsWith(line.match(FENCE)[1]));
      at++;
      yield element("pre", {}, code.slice(1).join("\n"));
    } else if (HEADING.test(line)) {
      const [, hashes, words] = lines[at++].match(HEADING);
      yield element(hashes.length < 3 ? "h3" : "h4", {}, ...inline(words));
    } else if (RULE.test(line)) {
      at++;
      yield element("hr");
    } else if (QUOTE.test(line)) {
      const quoted = take((next) => QUOTE.test(next)).map((each) => each.replace(QUOTE, ""));
      yield element("blockquote", {}, ...blocks(quoted));
    } else if (ITEM.test(line)) {
      yield list(take((next) => !next.trim() || /^\s/.test(next) || (ITEM.test(next) && sameKind(line, next))));
    } else if (opensTable(at)) {
      yield table(take((next) => next.includes("|")));
    } else {
      const paragraph = take((next, index) => next.trim() && !opensBlock(next) && !opensTable(index));
      yield element("p", {}, ...inline(paragraph.join("\n")));
    }
  }
}

const sameKind = (item, other) => !item.match(ITEM)[2] === !other.match(ITEM)[2];

function list(lines) {
  const [marker, indent, number] = lines[0].match(ITEM);
  const items = [];
  for (const line of lines) {
    const found = line.match(ITEM);
    if (found && found[1].length < indent.length + 2) items.push([line.slice(found[0].length)]);
    else items.at(-1).push(line.slice(Math.min(marker.length, line.search(/\S|$/))));
  }
  const children = items.map((item) => element("li", {}, ...blocks(item)));
  return number ? element("ol", { start: Number(number) }, ...children) : element("ul", {}, ...children);
}

function table([head, delimiter, ...body]) {
  const cells = (line) => line.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/).map((cell) => cell.trim());
  const alignments = cells(delimiter).map((rule) => (/^:.*:$/.test(rule) ? "center" : /:$/.test(rule) ? "right" : ""));
  const row = (line, tag) =>
    element("tr", {}, ...cells(line).map((cell, at) => element(tag, { className: alignments[at] ?? "" }, ...inline(cell))));
  const sections = [element("thead", {}, row(head, "th")), element("tbody", {}, ...body.map((line) => row(line, "td")))];
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, ...sections));
}

function* inline(text) {
  let position = 0;
  for (const found of text.matchAll(INLINE)) {
    const { escaped, code, image, label, stars, starred, bars, barred, entity } = found.groups;
    yield text.slice(position, found.index);
    position = found.index + found[0].length;
    if (code) yield element("code", {}, code);
    else if (stars || bars) yield emphasis(stars ?? bars, inline(starred ?? barred));
    else if (label !== undefined) yield* inline(image ? label.replace(/[^\ue000\ue001]/g, "") : label);
    else yield escaped ?? ENTITIES[entity];
  }
  yield text.slice(position);
}

function emphasis(delimiter, children) {
  if (delimiter === "~~") return element("s", {}, ...children);
  if (delimiter.length === 3) return element("em", {}, element("strong", {}, ...children));
  return element(delimiter.length === 2 ? "strong" : "em", {}, ...children);
}

// A DOM range splits whatever emphasis a claim's edge falls within.
function wrapRanges(root, ranges) {
  const edges = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const at = walker.currentNode.data.search(/[\ue000\ue001]/);
    if (at < 0) continue;
    const edge = walker.currentNode.splitText(at);
    edge.splitText(1);
    edge.data = "";
    edges.push(edge);
  }
  // If an edge was lost, as within a link's address, any mark might land on the wrong words.
  if (edges.length !== 2 * ranges.length) return;
  ranges.forEach(({ wrap }, index) => {
    const range = new Range();
    range.setStartAfter(edges[2 * index]);
    range.setEndBefore(edges[2 * index + 1]);
    range.insertNode(wrap(range.extractContents()));
  });
}
