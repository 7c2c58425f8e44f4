// Pairings hold keys, so they live where no content script can read them.

import { Database } from "../../platform/database.ts";

const database = new Database("pairing", ["pairings", "seen"]);

export const read = database.read.bind(database);
export const write = database.write.bind(database);
