"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const MOST_ROWS = 500;

// A string among the children becomes a text node, so markup in the data stays text.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function counts(values) {
  const found = new Map();
  for (const value of values) found.set(value, (found.get(value) || 0) + 1);
  return [...found].sort((a, b) => b[1] - a[1]);
}

function chart(title, rows, unit = "") {
  const most = Math.max(1, ...rows.map(([, value]) => value));
  const cells = rows.flatMap(([label, value]) => [
    make("span", {}, label),
    make("div", { className: "bar", style: `width: ${(100 * value) / most}%` }),
    make("span", { className: "number" }, Math.round(value) + unit),
  ]);
  return make("section", {}, make("h2", {}, title), make("div", { className: "chart" }, ...cells));
}

function table(id, headings, body) {
  const head = make("thead", {}, make("tr", {}, ...headings.map((text) => make("th", {}, text))));
  return make("table", { id }, head, body);
}

const nameOf = (entry) => entry.repo + (entry.pr ? `#${entry.pr}` : "");

function show(entry) {
  const parts = Object.entries(entry.sections || {}).map(([title, text], index) =>
    make("details", { open: index === 0 }, make("summary", {}, title), make("pre", {}, text)),
  );
  const dialog = make(
    "dialog",
    { onclose: () => dialog.remove() },
    make("button", { onclick: () => dialog.close() }, "Close"),
    make("h2", {}, `${nameOf(entry)} ${entry.title}`),
    make("pre", {}, `${entry.outcome}: ${entry.detail}`),
    make("p", {}, entry.remedy),
    ...parts,
  );
  document.body.append(dialog);
  dialog.showModal();
}

function row(entry) {
  // Not on keyup: the Enter that closes the dialog comes up on this row.
  const onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    show(entry);
  };
  return make(
    "tr",
    { tabIndex: 0, onclick: () => show(entry), onkeydown },
    make("td", {}, nameOf(entry)),
    make("td", { className: "title" }, entry.title),
    make("td", { className: entry.outcome === "task" ? "task" : "" }, entry.outcome),
    make("td", {}, entry.difficulty),
    make("td", { className: "number" }, entry.seconds ? entry.seconds.toFixed(1) : ""),
  );
}

function pullRequests() {
  const texts = data.prs.map((entry) =>
    [nameOf(entry), entry.title, entry.outcome, entry.difficulty, entry.detail].join(" ").toLowerCase(),
  );
  const body = make("tbody", {});
  const count = make("p", {});
  const search = make("input", { type: "search", placeholder: "Search by number, title, outcome or detail" });
  search.ariaLabel = "Search";
  search.oninput = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = data.prs.filter((_, index) => words.every((word) => texts[index].includes(word)));
    body.replaceChildren(...found.slice(0, MOST_ROWS).map(row));
    const shown = found.length > MOST_ROWS ? `; the first ${MOST_ROWS} are shown` : "";
    count.textContent = `${found.length} of ${data.prs.length}${shown}`;
  };
  search.oninput();
  const headings = ["PR", "Title", "Outcome", "Difficulty", "Seconds"];
  return [make("h2", {}, "Pull requests"), search, count, table("prs", headings, body)];
}

function mining() {
  const { funnel, llm, prs } = data;
  const stages = [
    ["Pull requests", funnel.prs],
    ["With a fix and tests", funnel.candidates],
    ["Working environments", funnel.working_environments],
    ["Gated tasks", funnel.tasks],
  ];
  const sizes = ["trivial", "small", "medium", "large"];
  const time = chart("Time in each step, summed over jobs", Object.entries(data.steps), " s");
  const cost = llm ? `${llm.model} took ${llm.steps} steps and $${llm.dollars.toFixed(2)}.` : "No model, so $0.";
  time.append(make("p", {}, `Cost: ${cost}`));
  const charts = [
    chart("Funnel", stages),
    chart("Reasons", counts(prs.map((entry) => entry.outcome).filter((outcome) => outcome !== "task"))),
    chart("Difficulty", sizes.map((size) => [size, prs.filter((entry) => entry.difficulty === size).length])),
    time,
  ];
  return make("div", { className: "charts" }, ...charts);
}

function reviewers({ agents, judge, pr_count, rounds }) {
  const judged = ["grounded_precision", "grounded_recall", "augmented_precision", "augmented_recall"];
  const measures = [...(judge ? judged : []), "location_recall"];
  const rows = agents.map(({ name, status, scores }) => {
    const shares = measures.map((measure) => scores?.macro.overall[measure]);
    const sizes = scores ? [scores.findings_per_pr, scores.lines_flagged_per_pr, scores.review_ms / 1000] : [];
    const cells = [
      scores ? name : `${name} (${status})`,
      ...shares.map((share) => (share == null ? "-" : `${(100 * share).toFixed(1)}%`)),
      ...sizes.map((size) => size.toFixed(1)),
    ];
    return make("tr", {}, ...cells.map((text) => make("td", {}, text)));
  });
  const sizes = ["findings per PR", "lines flagged per PR", "seconds per PR"];
  const headings = ["Agent", ...measures.map((measure) => measure.replace("_", " ")), ...sizes];
  const basis = judge ? `judged by ${judge}` : "matched by file and lines alone, so mind how much is flagged";
  return [
    make("h2", {}, "Reviewers"),
    make("p", {}, `PRs: ${pr_count}. Rounds: ${rounds}. Macro averages, ${basis}.`),
    table("reviewers", headings, make("tbody", {}, ...rows)),
  ];
}

if (data.prs) document.body.append(mining());
if (data.review) document.body.append(...reviewers(data.review));
if (data.prs) document.body.append(...pullRequests());
