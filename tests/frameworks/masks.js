// The mask libraries, for a test's own page to apply.
import AutoNumeric from "autonumeric";
import IMask from "imask";
import Inputmask from "inputmask";

Object.assign(window, { AutoNumeric, IMask, Inputmask });
