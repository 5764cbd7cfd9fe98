// Filtering, search and sorting for the backlog, and copying a draft. Every page reads without it.

const about = (row) => JSON.parse(row.dataset.about);
const button = (textContent) => Object.assign(document.createElement("button"), { textContent });
const fold = (text) => text.normalize("NFKC").toLowerCase();

function sieve(form, table) {
  const selects = [...form.querySelectorAll("select")];
  const fields = [form.elements.q, ...selects];
  const rows = [...table.tBodies[0].rows].map((row) => ({
    row,
    tags: about(row).tags,
    text: fold([...row.cells].map((cell) => cell.textContent).join(" ") + " " + about(row).words),
  }));

  function apply() {
    const words = fold(form.elements.q.value).split(/\s+/);
    const chosen = selects.filter((select) => select.value);
    for (const { row, tags, text } of rows) {
      row.hidden = !(
        words.every((word) => text.includes(word)) &&
        chosen.every((select) => tags[select.name].includes(select.value))
      );
    }
    const shown = rows.filter(({ row }) => !row.hidden).length;
    const output = form.querySelector("output");
    output.value = shown ? `${shown} ${output.dataset.of} ${rows.length}` : output.dataset.none;
  }

  // The choices live in the address, so that a view can be shared and Back returns to it.
  function restore() {
    const saved = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) field.value = saved.get(field.name) ?? "";
    apply();
  }

  form.addEventListener("input", () => {
    const choices = fields.filter((field) => field.value).map((field) => [field.name, field.value]);
    history.replaceState(null, "", `#${new URLSearchParams(choices)}`);
    apply();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", restore);
  form.hidden = false;
  restore();
}

function sortable(table) {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    header.replaceChildren(button(header.textContent));
    header.addEventListener("click", () => {
      const way = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
      const body = table.tBodies[0];
      const keyed = [...body.rows].map((row) => ({ row, key: about(row).order[column] }));
      keyed.sort((a, b) => way * compare(a.key, b.key));
      for (const { row } of keyed) body.append(row);
    });
  });
}

function copyable(listing) {
  const words = listing.closest("main").dataset;
  const copy = button(words.copy);
  const text = listing.querySelector("pre");
  copy.addEventListener("click", async () => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent);
      copy.textContent = words.copied;
    } catch {
      copy.textContent = words.selected;
    }
  });
  listing.prepend(copy);
}

for (const form of document.querySelectorAll(".sieve")) {
  sieve(form, form.nextElementSibling);
  sortable(form.nextElementSibling);
}
document.querySelectorAll(".drafts .source").forEach(copyable);
