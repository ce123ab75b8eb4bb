/* Appended to a page, it works the page as a user would, and reports as a suite does. PROBED names the page. */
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
    expect("the failure's whole report is open", one(".panel details").open);
    click("Zoom to failure");
    expectText("zooming stays at the failure", one(".state"), /^Operation 3,/);
    all(".panel a")
      .find((link) => link.textContent === "line 1")
      .click();
    expectText("a trace line in the text leads to its moment", one(".state"), /^Operation 1,/);
    click("›");
    expectText("a button takes a single step", one(".state"), /^Operation 2,/);
  }

  function probeMap() {
    click("<img src=x>.rep");
    expect("the chosen trace is in the address", location.hash === "#%3Cimg%20src%3Dx%3E.rep");
    pointer("pointermove", 0.5, 0.2);
    one(".map").dispatchEvent(new PointerEvent("pointerleave", { pointerType: "touch" }));
    expect("a name stays when a finger lifts", !one("#tip").hidden);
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
    one(".map").focus();
    press(one(".map"), "ArrowUp");
    press(one(".map"), "ArrowUp");
    expectText("arrow keys step through blocks", one("#tip"), /^id 3: 3,000 bytes/);
    press(one(".map"), "ArrowRight");
    expect("a block stays named while it lives", !one("#tip").hidden);
    slide(1);
    expect("... and no longer", one("#tip").hidden);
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

  function probeWeights() {
    expectText("the page opens on a trace that counts", one("tr.chosen"), /^counts\.rep\d/);
    expectText("a trace that does not is marked", one("tbody"), /ignored\.repnot scored/);
  }

  function probeStuck() {
    expectText(
      "a realloc that returned NULL leaves its block live",
      one(".state"),
      /returned NULL \(the failure\)20,000,016 of .* in 3 blocks/,
    );
    const labels = addressLabels([0x1312d00, 0x1312d40]);
    const { pen } = freshCanvas(one(".moment"));
    expect(
      "a zoomed address above 16 MiB has every digit, and room for them",
      labels[1] === "0x1312d40" && pen.measureText(labels[1]).width < MARGIN.left - 6,
    );
  }

  /* Whether every cell of a table is within the window. */
  const inSight = (table) =>
    all(`[aria-label="${table}"] td`).every((td) => td.getBoundingClientRect().right <= innerWidth);

  function probeComparison() {
    expect("the frontier is drawn over other points", all(".point").at(-1).matches(".leading"));
    expect("a narrow window shows each allocator's figures", inSight("Allocators"));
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
    expect("a narrow window shows each student's figures", inSight("Submissions"));
    expectText(
      "one who could not be graded has not failed",
      one(".figures"),
      /Failed2of 4Could not be graded1of 4/,
    );
    for (const [query, wanted] of [
      ["overlap", "twice"],
      ["zoe sorli ", "Zoë Sørli"],
      ["build_error", "<img src=x>"],
      ["missing", "Zoë Sørli"],
      ["broken.rep", "twice"],
      ["nobody", ""],
    ]) {
      one("input").value = query;
      one("input").dispatchEvent(new Event("input"));
      const found = `${column("Submissions", 0)}`;
      expect(`the class can be searched for "${query}"`, found === wanted, found);
    }
    expectText("a search that finds nobody says so", one("main [role=status]"), /^No match$/);
  }

  function probeTime() {
    const evidence = all("section").find((card) => /^Where the time went/.test(card.textContent));
    expectText("the page says where the time went", evidence, / on \S+\.rep/);
    expect("and lists the dearest traces", column("Dearest traces", 0).length > 0);
  }

  const probes = {
    run: [probeFailure, probeMap, probeLongTraces],
    weights: [probeWeights, probeTime],
    stuck: [probeStuck],
    comparison: [probeComparison],
    class: [probeClass],
  };
  for (const probe of probes[PROBED]) probe();
  expect(`no text became markup on the ${PROBED} page`, !one("img"));
  expect(
    `the ${PROBED} page fits a narrow window`,
    document.documentElement.scrollWidth <= innerWidth,
  );
  document.body.append(`\n${report.join("\n")}\nprobed\n`);
})();
