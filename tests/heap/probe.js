/* Appended to a page, it works the page as a user would, and reports as a suite does. */
(() => {
  const report = [];
  const expect = (name, holds, seen = "") =>
    report.push(holds ? `ok ${name}` : `FAIL ${name}: ${seen}`);
  const expectText = (name, node, pattern) =>
    expect(name, pattern.test(node.textContent), node.textContent.slice(0, 300));
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const click = (text) =>
    all("button")
      .find((button) => button.textContent === text)
      .click();
  const press = (node, key) =>
    node.dispatchEvent(new KeyboardEvent("keydown", { key, cancelable: true }));
  const column = (table, index) =>
    all(`[aria-label="${table}"] tbody tr:not([hidden])`).map(
      (row) => row.cells[index].textContent,
    );

  /* `across` and `up` are fractions of the map's plot. */
  function pointer(type, across, up) {
    const box = one(".map").getBoundingClientRect();
    one(".map").dispatchEvent(
      new PointerEvent(type, {
        pointerId: 1,
        clientX: box.left + MARGIN.left + across * (box.width - MARGIN.left - MARGIN.right),
        clientY: box.bottom - MARGIN.bottom - up * (box.height - MARGIN.top - MARGIN.bottom),
      }),
    );
  }

  function slide(value) {
    one(".slider").value = value;
    one(".slider").dispatchEvent(new Event("input"));
  }

  function probeFailure() {
    expectText(
      "the page opens at the failing operation",
      one(".state"),
      /^Operation 3, line 3: allocate id 2, 100 bytes.*the failure/,
    );
    expectText(
      "the blocks involved are marked",
      one(".panel"),
      /overlapped id 0, 24 bytes at heap\+0x8, from line 1returned id 2/,
    );
    expectText("the heap has its size of that moment", one(".state"), /164 of 192 heap bytes/);
    click("Zoom to failure");
    expectText("zooming stays at the failure", one(".state"), /^Operation 3,/);
  }

  function probeMap() {
    click("<img src=x>.rep");
    pointer("pointermove", 0.5, 0.2);
    expectText(
      "hovering names a block and its lines",
      one("#tip"),
      /^id 7: 4,000 bytes\nat heap\+0x8\nfrom line 1, freed on line 5$/,
    );
    pointer("pointermove", 0.73, 0.2);
    expectText("hovering over a hole says so", one("#tip"), /^no payload at/);
    const before = one(".moment").toDataURL();
    slide(1);
    expectText(
      "the slider shows the heap at that moment",
      one(".state"),
      /line 1: allocate id 7.*4,000 of 4,016 heap bytes live/,
    );
    expect("the slider redraws the heap", one(".moment").toDataURL() !== before);
    press(one(".slider"), "ArrowRight");
    press(one(".map"), "ArrowRight");
    expectText(
      "arrow keys step through operations",
      one(".state"),
      /^Operation 3, line 4: realloc id 3 from 2,000 to 3,000 bytes/,
    );
    press(one(".map"), "ArrowUp");
    press(one(".map"), "ArrowUp");
    expectText("arrow keys step through blocks", one("#tip"), /^id 3: 3,000 bytes/);
  }

  function probeLongTraces() {
    click("jq.rep");
    const index = data.traces.findIndex(({ name }) => name === "jq.rep"),
      outcome = data.result.traces[index];
    const live = unpackHistory(data.traces[index].maps[0], data.traces[index])
      .shapesAt(data.traces[index].peak)
      .sort((a, b) => a.offset - b.offset);
    expect(
      "a real trace unpacks to blocks that do not overlap",
      live.every((block, i) => i === 0 || live[i - 1].offset + live[i - 1].size <= block.offset),
    );
    expect(
      "... and that are the peak's payload, up to the tail",
      sum(live.map(({ size }) => size)) === outcome.peak_payload &&
        Math.abs(live.at(-1).offset + live.at(-1).size + outcome.waste.tail - outcome.heap) < 32,
    );
    pointer("pointerdown", 0.25, 0.1);
    pointer("pointerup", 0.5, 0.6);
    expect(
      "dragging zooms",
      Math.abs(one(".slider").max / outcome.ops - 0.5) < 0.01,
      one(".slider").max,
    );

    click("long.rep");
    expectText(
      "a reduced map says that it is",
      one(".panel"),
      /Reduced to keep this page small: 520,000 operations/,
    );
    expectText(
      "it has the peak",
      one(".state"),
      new RegExp(grouped(data.result.traces.at(-1).peak_payload)),
    );
    press(one(".map"), "ArrowUp");
    expectText("its cells can be read", one("#tip"), /% full/);
  }

  function probeComparison() {
    expect(
      "each scored allocator is a point, and the frontier is drawn",
      all(".point").length === 2 && one(".frontier") && one(".point.leading"),
    );
    one(".point").focus();
    one(".point").dispatchEvent(new Event("pointerenter"));
    expectText("a point names its allocator", one("#tip"), /utilization, .* libc's speed/);
    click("Allocator");
    const names = column("Allocators", 1);
    click("Allocator");
    expect(
      "the table sorts both ways",
      /^buddy/.test(names[0]) && `${column("Allocators", 1).reverse()}` === `${names}`,
      names,
    );
    slide(2);
    expect(
      "one slider moves both maps",
      all(".state").filter((node) => /^Operation 2,/.test(node.textContent)).length === 2,
    );
    all("select")[2].selectedIndex = 0;
    all("select")[2].dispatchEvent(new Event("change"));
    expectText("a map can be swapped for another", all("h3")[1], /^mm\.c/);
  }

  function probeClass() {
    expect(
      "scores and failures are counted",
      all(".column").length === 2 && `${column("Failures by kind", 0).sort()}` === "build,overlap",
    );
    expectText(
      "names and compiler messages stay text",
      one("main"),
      /<img src=x>.*<\/script><img src=y>/s,
    );
    click("Score");
    expect(
      "the class sorts by score",
      column("Submissions", 0)[0] === "good",
      column("Submissions", 0),
    );
    one("input").value = "overlap";
    one("input").dispatchEvent(new Event("input"));
    expect(
      "the class can be searched",
      `${column("Submissions", 0)}` === "twice",
      column("Submissions", 0),
    );
  }

  const probes = {
    run: [probeFailure, probeMap, probeLongTraces],
    comparison: [probeComparison],
    class: [probeClass],
  };
  for (const probe of probes[data.kind]) probe();
  expect(`no text became markup on the ${data.kind} page`, !one("img"));
  expect(
    `the ${data.kind} page fits a narrow window`,
    document.documentElement.scrollWidth <= innerWidth,
  );
  document.body.append(`\n${report.join("\n")}\nprobed\n`);
})();
