// The main path in Firefox: node firefox.mjs FIREFOX URL. It prints what it saw as JSON.
import puppeteer from "puppeteer-core";

const [executablePath, url] = process.argv.slice(2);
const MY_TURN = ".end-turn[aria-disabled=false]";

const browser = await puppeteer.launch({ browser: "firefox", executablePath });
try {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.setDefaultTimeout(120_000);
  await page.setViewport({ width: 1280, height: 800 });
  const click = async (selector) => (await page.waitForSelector(selector, { visible: true })).click();
  const text = async (selector) => (await page.waitForSelector(selector)).evaluate((element) => element.textContent);
  async function acting(work) {
    const step = await page.$eval(".stage", (stage) => stage.dataset.step);
    await work();
    await page.waitForSelector(`.stage:not([data-step="${step}"])`);
  }

  await page.goto(`${url}/#/account`);
  await click("button::-p-text(Instant)");
  await click("nav a::-p-text(Teams)");
  await click("button::-p-text(Save and play)");
  const team = await text(".play select option:checked");
  await click(".hero button");
  await page.waitForSelector(MY_TURN);
  // The board takes every click itself, and works out the cell.
  const { x, y } = await (await page.waitForSelector("[data-walk]")).clickablePoint();
  await acting(() => page.mouse.click(x, y));
  await page.reload();
  const resumed = await text(".log-move.ally");

  let outcomes = null;
  while (await page.waitForSelector(`${MY_TURN}, dialog.result`).then(() => page.$(MY_TURN))) {
    await acting(async () => {
      const slot = await page.$(".slot[data-coached]");
      if (!slot) return page.keyboard.press("e");
      await page.keyboard.press(await slot.evaluate((element) => element.getAttribute("aria-keyshortcuts")));
      outcomes = await text(".outcomes");
      await page.keyboard.press("Enter");
    });
  }
  const result = await text("dialog.result h2");
  await click("dialog a::-p-text(Replay)");
  await page.waitForSelector(".graph");
  await page.keyboard.press("End");
  await page.waitForSelector(".scrubber p::-p-text(.)");
  console.log(JSON.stringify({ team, resumed, outcomes, result, ending: await text(".scrubber p"), errors }));
} finally {
  await browser.close();
}
