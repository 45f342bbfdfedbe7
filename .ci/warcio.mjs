// Serves a generated forum on loopback, crawls it, and checks with warcio.js
// that the file is WARC 1.1 and holds exactly what the server sent.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { WARCParser } from "warcio";

const [binary, forumFile, crawlFile] = process.argv.slice(2);

const records = (file, options) => new WARCParser(createReadStream(file), options);

function digest(bytes) {
  const bits = [...createHash("sha1").update(bytes).digest()].map((b) => b.toString(2).padStart(8, "0")).join("");
  return "sha1:" + bits.match(/.{5}/g).map((five) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[parseInt(five, 2)]).join("");
}

// The pages of the archive's first site, by path and query.
const pages = new Map();
let forumOrigin;
for await (const record of records(forumFile)) {
  if (record.warcType !== "response") continue;
  const url = new URL(record.warcTargetURI);
  forumOrigin ??= url.origin;
  if (url.origin !== forumOrigin) continue;
  const { statusCode, headers } = record.httpHeaders;
  pages.set(url.pathname + url.search, { status: statusCode, location: headers.get("location"), html: await record.contentText() });
}

// Bodies go out in chunks, and about half of them compressed.
const sent = new Map();
const server = createServer((request, response) => {
  const page = pages.get(request.url) ?? { status: 404, html: "<h1>Not found</h1>" };
  const html = page.html.replaceAll(forumOrigin, origin);
  const compress = request.url.length % 2 === 1;
  const body = compress ? gzipSync(html) : Buffer.from(html);
  response.writeHead(page.status, {
    "Content-Type": "text/html; charset=utf-8",
    ...(compress && { "Content-Encoding": "gzip" }),
    ...(page.location && { Location: page.location.replace(forumOrigin, origin) }),
  });
  response.write(body);
  response.end();
  sent.set(origin + request.url, { status: page.status, html, body });
}).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

// Two runs, so that the file is a resumed one.
const crawl = (...flags) => promisify(execFile)(binary, ["crawl", origin + "/", "--warc", crawlFile, "--delay", "0s", ...flags]);
await crawl("--max-pages", "8");
const { stdout } = await crawl();
server.close();
assert.match(stdout, /20 of 20 listed threads/);

// Every record, unparsed.
const types = [], ids = new Set(), offsets = new Set();
const raw = records(crawlFile, { parseHttp: false });
for await (const record of raw) {
  assert.equal(record.warcHeaders.statusline, "WARC/1.1");
  assert.equal(record.warcHeader("WARC-Block-Digest"), digest(await record.readFully()));
  if (record.warcType === "request") assert(ids.has(record.warcHeader("WARC-Concurrent-To")), "a request lacks its response");
  types.push(record.warcType);
  ids.add(record.warcHeader("WARC-Record-ID"));
  offsets.add(raw.offset);
}
assert.match(types.join(" "), /^warcinfo( response request)+$/);
assert.equal(ids.size, types.length, "record ids repeat");
assert.equal(offsets.size, types.length, "records share a gzip member");

// Every response, as HTTP.
const read = new Set();
for await (const record of records(crawlFile)) {
  if (record.warcType !== "response") continue;
  const { status, html, body } = sent.get(record.warcTargetURI);
  assert.equal(Number(record.httpHeaders.statusCode), Number(status));
  assert.equal(record.warcPayloadDigest, digest(body));
  assert.equal(await record.contentText(), html);
  read.add(record.warcTargetURI);
}
assert.equal(read.size, sent.size);
console.log(`warcio.js read ${types.length} records, for ${read.size} URLs`);
