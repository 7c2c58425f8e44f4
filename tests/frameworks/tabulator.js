import { TabulatorFull } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";

window.Tabulator = TabulatorFull;
