import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import * as data from "./data.js";

const choice = (label, name, options, more = "") => `
  <el-form-item label="${label}">
    <el-select v-model="chosen.${name}" ${more} @change="keep('${name}', $event)">
      <el-option v-for="one in ${options}" :key="one" :value="one" :disabled="one === closedPlan" />
    </el-select>
  </el-form-item>`;

const template = `
<div style="width: 600px">
  <el-form>
    ${choice("Plan", "plan", "plans")}
    ${choice("Topics", "topics", "topics", "multiple")}
    ${choice("City", "city", "cities", "filterable")}
    <el-form-item label="Start date">
      <el-date-picker v-model="date" value-format="YYYY-MM-DD" @change="keep('date', $event)"
        :disabled-date="(day) => day.getFullYear() > lastYear" />
    </el-form-item>
  </el-form>
  <el-button @click="open = true">Rename</el-button>
  <el-dialog v-model="open" title="Rename the project">
    <el-form>
      <el-form-item label="New name"><el-input v-model="name" /></el-form-item>
      ${choice("Owner", "owner", "topics")}
    </el-form>
    <template #footer>
      <el-button @click="keep('name', name); open = false">Save</el-button>
    </template>
  </el-dialog>
  <el-dropdown @command="keep('action', $event)">
    <el-button>More</el-button>
    <template #dropdown>
      <el-dropdown-menu>
        <el-dropdown-item v-for="one in actions" :command="one">{{ one }}</el-dropdown-item>
      </el-dropdown-menu>
    </template>
  </el-dropdown>
  <el-tabs v-model="tab" @tab-change="keep('tab', $event)">
    <el-tab-pane v-for="one in tabs" :label="one" :name="one" />
  </el-tabs>
  <el-table :data="rows" @sort-change="keep('sorted', $event.prop)"
    @selection-change="keep('selected', $event.map((row) => row.id))">
    <el-table-column type="selection" />
    <el-table-column prop="id" label="Number" />
    <el-table-column prop="amount" label="Amount" sortable />
    <el-table-column label="Action" v-slot="{ row }">
      <el-button @click="keep('approved', row.id)">Approve</el-button>
    </el-table-column>
  </el-table>
  <el-pagination v-model:current-page="page" :total="invoices.length" layout="prev, pager, next" />
</div>`;

createApp({
  template,
  data: () => ({
    ...data,
    chosen: { topics: [] },
    date: data.firstDay,
    open: false,
    name: "Draft",
    tab: data.tabs[0],
    page: 1,
  }),
  computed: {
    rows() {
      return data.invoices.slice(this.page * 10 - 10, this.page * 10);
    },
  },
})
  .use(ElementPlus)
  .mount("#app");
