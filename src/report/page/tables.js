// Lets a reader sort and filter each table, and keeps its keys in view where it is wider than the screen.
// Without a script, the tables still have all their rows.

// A shorter table is read faster than it is filtered.
const MIN_ROWS_TO_FILTER = 9;

const collator = new Intl.Collator("en", { numeric: true });

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The first number in a cell such as "1/9", "at least 3.2" or "1.5e7 ± 2". It is NaN if there is none.
function numberIn(text) {
  if (text.startsWith("∞")) return Infinity;
  const [, numerator, denominator = 1] = text.match(/(-?\d+(?:\.\d+)?(?:e-?\d+)?)(?:\/(\d+))?/) ?? [];
  return numerator / denominator;
}

// Orders two texts of a column. Those that have no value come last, whichever way the column is sorted.
function compareCells(column, first, second, sign = 1) {
  const lacksValue = (text) => text === "" || (column.isNumeric && Number.isNaN(numberIn(text)));
  if (lacksValue(first) || lacksValue(second)) return lacksValue(first) - lacksValue(second);
  return sign * (column.isNumeric ? numberIn(first) - numberIn(second) || 0 : collator.compare(first, second));
}

class ReportTable {
  constructor(table) {
    this.table = table;
    this.columns = [...table.tHead.rows[0].cells].map((header, index) => ({
      header,
      index,
      name: header.textContent,
      isKey: header.classList.contains("key"),
      isNumeric: header.classList.contains("number"),
    }));
    this.keys = this.columns.filter((column) => column.isKey);
    this.rows = [...table.tBodies[0].rows].map((line) => {
      const cells = [...line.cells];
      return { line, cells, texts: cells.map((cell) => cell.textContent) };
    });
    this.columns.forEach((column) => this.makeSortable(column));
    if (this.rows.length >= MIN_ROWS_TO_FILTER) this.addFilters();
    if (this.keys.length > 0 && table.classList.contains("numbers")) this.addPinnedKeys();
  }

  makeSortable(column) {
    const button = element("button", { type: "button", title: "Sort by this column" }, column.name);
    button.onclick = () => this.sortBy(column);
    column.header.replaceChildren(button);
  }

  // The first click sorts upward, the second downward, and the third restores the order.
  sortBy(column) {
    const order = { null: "ascending", ascending: "descending", descending: null }[column.header.ariaSort];
    this.columns.forEach(({ header }) => (header.ariaSort = null));
    column.header.ariaSort = order;
    const sign = order === "descending" ? -1 : 1;
    const compare = (first, second) => compareCells(column, first.texts[column.index], second.texts[column.index], sign);
    const rows = order ? [...this.rows].sort(compare) : this.rows;
    this.table.tBodies[0].append(...rows.map((row) => row.line));
  }

  // Adds a menu of values for each key, a field for words, and the count of the rows that are shown.
  addFilters() {
    const hasMenus = this.table.classList.contains("numbers");
    this.menus = (hasMenus ? this.keys : []).map((column) => ({ column, select: this.menuFor(column) }));
    this.search = element("input", { type: "search", placeholder: "Find: words, or column=value", ariaLabel: "Find rows" });
    this.count = element("output");
    const labels = this.menus.map(({ column, select }) => element("label", {}, `${column.name} `, select));
    const filters = element("div", { className: "filters" }, ...labels, this.search, this.count);
    filters.oninput = () => this.filter();
    this.table.parentElement.before(filters);
    this.filter();
  }

  menuFor(column) {
    const values = [...new Set(this.rows.map((row) => row.texts[column.index]))].filter((text) => text !== "");
    values.sort((first, second) => compareCells(column, first, second));
    return element("select", { name: column.name }, new Option("all", ""), ...values.map((value) => new Option(value)));
  }

  // The test for a word of the search. `n=9` asks for a value in a column, a number for a whole cell, and any other
  // word for a part of one.
  testFor(word) {
    const [name, ...rest] = word.split("=");
    const column = rest.length > 0 && this.columns.find((column) => column.name.toLowerCase() === name);
    const isSame = (text, wanted) => text.toLowerCase() === wanted || (text !== "" && Number(text) === Number(wanted));
    if (column) return (row) => rest.join("") === "" || isSame(row.texts[column.index], rest.join("="));
    if (!Number.isNaN(Number(word))) return (row) => row.texts.some((text) => isSame(text, word));
    return (row) => row.texts.some((text) => text.toLowerCase().includes(word));
  }

  filter() {
    const words = this.search.value.toLowerCase().replace(/\s*=\s*/g, "=").split(/[\s,]+/).filter((word) => word);
    const tests = words.map((word) => this.testFor(word));
    for (const { column, select } of this.menus.filter((menu) => menu.select.selectedIndex > 0)) {
      tests.push((row) => row.texts[column.index] === select.selectedOptions[0].textContent);
    }
    this.rows.forEach((row) => (row.line.hidden = !tests.every((test) => test(row))));
    const shown = this.rows.filter((row) => !row.line.hidden);
    this.count.value = `${shown.length} of ${this.rows.length} rows`;
    this.hideEmptyColumns(shown);
  }

  hideEmptyColumns(shown) {
    for (const { header, index } of this.columns) {
      const isEmpty = shown.length > 0 && shown.every((row) => row.texts[index] === "");
      if (header.hidden === isEmpty) continue;
      header.hidden = isEmpty;
      this.rows.forEach((row) => (row.cells[index].hidden = isEmpty));
    }
  }

  // Gives each row a first cell with all its keys. The style sheet shows that in place of them while it is `pinned`.
  addPinnedKeys() {
    const names = this.keys.map((column) => column.name).join(", ");
    this.table.tHead.rows[0].prepend(element("th", { className: "keys", scope: "col" }, names));
    for (const { line, texts } of this.rows) {
      const describe = ({ name, index, isNumeric }) => (isNumeric ? `${name}\u00a0=\u00a0${texts[index]}` : texts[index]);
      const given = this.keys.filter((column) => texts[column.index] !== "");
      line.prepend(element("th", { className: "keys", scope: "row" }, given.map(describe).join(", ")));
    }
    const longest = Math.max(...this.rows.map(({ line }) => line.cells[0].textContent.length));
    this.table.style.setProperty("--longest-keys", `${0.85 * longest}ch`);
    const frame = this.table.parentElement;
    const pinIfTooWide = () => {
      this.table.classList.remove("pinned");
      this.table.classList.toggle("pinned", frame.scrollWidth > frame.clientWidth);
    };
    pinIfTooWide();
    addEventListener("resize", pinIfTooWide);
  }
}

document.querySelectorAll("table").forEach((table) => new ReportTable(table));
