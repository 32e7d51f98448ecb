// Counts the rows of a SQLite database, as https://www.sqlite.org/fileformat2.html lays them out. A dropped table leaves
// the file as large as it was, and even its bytes in place, so nothing else shows that it has gone.
const MAGIC = 'SQLite format 3\0';
const [FILE_HEADER, LOG_HEADER, FRAME_HEADER] = [100, 32, 24];
const [INNER_INDEX, INNER_TABLE, LEAF_INDEX, LEAF_TABLE] = [2, 5, 10, 13];
const INTEGER_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];

type Pages = (number: number) => Buffer;

export function isSqlite(content: Buffer): boolean {
  return content.toString('latin1', 0, MAGIC.length) === MAGIC;
}

/** How many rows each table has. `log` is the `-wal` file. Gives `undefined` for what cannot be read as a database. */
export function rowsByTable(file: Buffer, log: Buffer | undefined): Map<string, number> | undefined {
  if (!isSqlite(file)) return undefined;
  try {
    const pages = pagesOf(file, log);
    const rows = new Map<string, number>();
    for (const { page, cells } of nodesOf(pages, 1)) {
      for (const cell of page[0] === INNER_TABLE ? [] : cells()) {
        const { type, name, root } = schemaRow(cell);
        if (type !== 'table' || root === 0 || name.startsWith('sqlite_')) continue;
        const nodes = nodesOf(pages, root).filter((node) => node.page[0] !== INNER_TABLE);
        rows.set(
          name,
          nodes.reduce((sum, node) => sum + node.page.readUInt16BE(3), 0),
        );
      }
    }
    return rows;
  } catch {
    return undefined;
  }
}

/** A page in a committed frame of the log takes the place of the file's. */
function pagesOf(file: Buffer, log: Buffer = Buffer.alloc(0)): Pages {
  const size = file.readUInt16BE(16) === 1 ? 65_536 : file.readUInt16BE(16);
  const committed = new Map<number, Buffer>();
  const open: [number, Buffer][] = [];
  for (let at = LOG_HEADER; at + FRAME_HEADER + size <= log.length; at += FRAME_HEADER + size) {
    // Frames with another salt are left over from before the log was last emptied.
    if (log.compare(log, 16, 24, at + 8, at + 16) !== 0) break;
    open.push([log.readUInt32BE(at), log.subarray(at + FRAME_HEADER, at + FRAME_HEADER + size)]);
    if (log.readUInt32BE(at + 4) !== 0) for (const [number, page] of open.splice(0)) committed.set(number, page);
  }
  return (number) => committed.get(number) ?? file.subarray((number - 1) * size, number * size);
}

/** The pages of one b-tree, each from its own header on. */
function nodesOf(pages: Pages, root: number): { page: Buffer; cells(): Buffer[] }[] {
  const numbers = new Set([root]);
  const nodes = [];
  for (const number of numbers) {
    const whole = pages(number);
    const page = whole.subarray(number === 1 ? FILE_HEADER : 0);
    const isInner = page[0] === INNER_INDEX || page[0] === INNER_TABLE;
    if (!isInner && page[0] !== LEAF_INDEX && page[0] !== LEAF_TABLE) throw new Error('not a page of a b-tree');
    const cells = (): Buffer[] =>
      Array.from({ length: page.readUInt16BE(3) }, (_, at) =>
        whole.subarray(page.readUInt16BE((isInner ? 12 : 8) + 2 * at)),
      );
    if (isInner) for (const child of [page.subarray(8), ...cells()]) numbers.add(child.readUInt32BE(0));
    nodes.push({ page, cells });
  }
  return nodes;
}

/** A row of `sqlite_schema`: type, name, table's name, root page and SQL. */
function schemaRow(cell: Buffer): { type: string; name: string; root: number } {
  let at = 0;
  const varint = (): number => {
    let value = 0;
    do value = value * 128 + (cell.readUInt8(at) & 0x7f);
    while (cell[at++]! & 0x80);
    return value;
  };
  // The size of the row and its id come first.
  varint();
  varint();
  let start = at;
  start += varint();
  const [type, name, , root] = [varint(), varint(), varint(), varint()].map((serialType) => {
    const length = INTEGER_BYTES[serialType] ?? (serialType - 12) >> 1;
    return cell.subarray(start, (start += length));
  });
  // In UTF-16, every other byte of these is zero.
  const text = (bytes: Buffer): string => bytes.toString().replaceAll('\0', '');
  return { type: text(type!), name: text(name!), root: root!.length === 0 ? 0 : root!.readUIntBE(0, root!.length) };
}
