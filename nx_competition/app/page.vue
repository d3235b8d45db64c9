<template>
  <div :class="['nxc', 'page', { dark }]" :aria-busy="String(waiting)">
    <header>
      <div class="player" role="group" aria-label="Player">
        <button @click="reset">Reset</button>
        <button @click="move(-1)" :aria-disabled="String(!position)">Back</button>
        <button
          class="play"
          @click="moving ? pause() : play()"
          v-text="moving ? 'Pause' : 'Play'"
        ></button>
        <button @click="move(1)">Step</button>
      </div>
      <h1 class="clock" v-text="content.clock"></h1>
      <div class="tabs" role="group" aria-label="View">
        <button
          v-for="(key, i) in tabs.keys"
          :key="key"
          :aria-pressed="String(key === value(tabs))"
          @click="showView(key)"
          v-text="tabs.texts[i]"
        ></button>
      </div>
      <div class="tools">
        <details class="downloads" ref="downloads" @keydown.esc="closeDownloads">
          <summary>Download</summary>
          <div>
            <button
              v-for="(title, kind) in files"
              :key="kind"
              @click="download(kind)"
              v-text="title"
            ></button>
          </div>
        </details>
        <button :aria-expanded="String(settingsOpen)" @click="switchSettings">Settings</button>
      </div>
    </header>

    <form class="settings" v-show="settingsOpen" aria-label="Settings" @submit.prevent>
      <template v-for="control in controls">
        <label
          v-if="control.kind === 'select'"
          :key="control.name"
          class="setting"
          :data-name="control.name"
        >
          <span v-text="control.label"></span>
          <select :aria-label="control.label" @change="set(control, $event.target.value)">
            <option
              v-for="(key, i) in control.keys"
              :key="key"
              :value="key"
              :selected="key === value(control)"
              v-text="control.texts[i]"
            ></option>
          </select>
        </label>
        <label
          v-if="control.kind === 'slider'"
          :key="control.name"
          class="setting"
          :data-name="control.name"
        >
          <span v-text="control.label"></span>
          <b v-text="control.texts[index(control)]"></b>
          <input
            type="range"
            :max="control.keys.length - 1"
            :value="index(control)"
            :aria-label="control.label"
            :aria-valuetext="control.texts[index(control)]"
            @input="set(control, control.keys[$event.target.value])"
          />
        </label>
        <div v-if="control.kind === 'number'" :key="control.name" class="seed">
          <label>
            <span v-text="control.label"></span>
            <input
              type="number"
              min="0"
              :value="seedDraft || seed"
              @input="seedDraft = $event.target.value"
              @change="setSeed($event.target.value)"
            />
          </label>
          <button type="button" @click="setSeed(seed + 1)">New random start</button>
        </div>
        <div v-if="control.kind === 'number' && page.paper" key="paper" class="paper">
          <label>
            <input
              type="checkbox"
              :checked="asPrinted"
              @change="setPrinted($event.target.checked)"
            />
            Settings as in the paper
          </label>
          <p class="note" v-text="page.paper.note"></p>
        </div>
      </template>
      <div class="display">
        <label v-if="content.has_truth">
          <input
            type="checkbox"
            :checked="'truth' in wanted"
            @change="ask({ truth: $event.target.checked ? 'shown' : null })"
          />
          Show true groups
        </label>
        <label><input type="checkbox" :checked="dark" @change="switchTheme" /> Dark theme</label>
      </div>
    </form>

    <main :class="content.view">
      <div class="messages">
        <p
          class="busy"
          role="status"
          v-text="slow ? 'Working… A first use also compiles, which can take half a minute.' : ''"
        ></p>
        <p
          v-for="problem in page.problems"
          :key="problem"
          class="problem"
          role="alert"
          v-text="problem"
        ></p>
        <div v-if="page.error" class="problem" role="alert">
          <b>That could not be done.</b> If the rule is your own, mend it and call serve again.
          <pre v-text="page.error"></pre>
        </div>
      </div>
      <p class="summary" v-text="content.summary"></p>
      <section class="pictures">
        <div v-for="(picture, i) in content.pictures" :key="i">
          <template v-if="content.scores">
            <h2 v-text="picture.title"></h2>
            <p class="scores" v-text="content.scores[i]"></p>
          </template>
          <graph-picture :picture="picture" @pick="pick">
            <div v-if="i === 0" class="outcome">
              <p class="stop" role="status">
                <b v-if="content.stop" v-text="content.stop + '. '"></b
                ><span v-text="content.stop_reason"></span>
              </p>
              <p v-if="content.previous" class="previous note" v-text="content.previous"></p>
            </div>
          </graph-picture>
        </div>
      </section>
      <aside v-if="content.charts">
        <div v-html="content.charts"></div>
        <div class="why">
          <div class="why-head">
            <h2>Why did that happen?</h2>
            <select
              aria-label="What to explain"
              @change="ask({ explain: $event.target.value || null })"
            >
              <option
                v-for="[key, title] in content.subjects"
                :key="key"
                :value="key"
                :selected="key === (wanted.explain || content.subjects[0][0])"
                v-text="title"
              ></option>
            </select>
          </div>
          <div v-html="content.why"></div>
        </div>
      </aside>
      <aside v-if="content.stages">
        <p class="note">The stages recorded in <code v-text="content.call"></code></p>
        <ol class="stages">
          <li v-for="(stage, i) in content.stages" :key="i">
            <button :aria-current="i === content.position ? 'step' : null" @click="goTo(i)">
              <b v-text="stage.name"></b> <span class="note" v-text="stage.scores"></span>
            </button>
          </li>
        </ol>
      </aside>
    </main>
  </div>
</template>

<script>
// `wanted` is the query of the address. At most one request for it is under way, and Play asks for
// a frame only when the one before has been painted.
const PLAYER_SETTINGS = ["pace", "interval"]; // Changing any other setting starts a new run.
const FORGOTTEN_WITH = {
  graph: ["competitors", "class_size", "explain"],
  model: ["explain"],
  competitors: ["explain"],
};
const SLOW = 400; // milliseconds until the busy sign
const nextPaint = () =>
  new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));

module.exports = {
  data: () => ({
    wanted: Object.fromEntries(new URLSearchParams(location.search)),
    page: {}, // the last reply
    content: {}, // its pictures and texts, which outlast a reply with an error
    playing: false,
    seeking: false, // whether a distant step is being reached, a second of work at a time
    waiting: false,
    advancing: false, // whether the request is for the next frame of Play
    outdated: false, // whether `wanted` has changed since the request was sent
    withdrawn: false, // whether its reply must not even be shown
    slow: false,
    number: 0,
    point: null,
    downloads: [],
    seedDraft: "",
    files: {
      png: "Picture (PNG)",
      svg: "Picture (SVG)",
      csv: "Members (CSV)",
      gif: "Animation so far (GIF)",
    },
    settingsOpen: matchMedia("(min-width: 1100px)").matches,
    dark:
      JSON.parse(localStorage.getItem("nxc-dark")) ??
      matchMedia("(prefers-color-scheme: dark)").matches,
  }),
  mounted() {
    document.documentElement.lang = "en";
    // Solara's own page forbids zooming.
    document.querySelector("meta[name=viewport]").content = "width=device-width, initial-scale=1";
    this.send();
  },
  computed: {
    controls() {
      return this.page.controls || [];
    },
    tabs() {
      return this.controls.find((control) => control.kind === "tabs") || {};
    },
    axis() {
      return this.wanted.view === "method" ? "stage" : "step";
    },
    position() {
      return Number(this.wanted[this.axis]) || 0;
    },
    moving() {
      return this.playing || this.seeking;
    },
    seed() {
      return Number(this.wanted.seed) || 0;
    },
    asPrinted() {
      const printed = this.page.paper.values;
      return this.controls.every(
        (control) => !(control.name in printed) || this.value(control) === printed[control.name],
      );
    },
  },
  watch: {
    reply(text) {
      this.receive(Object.freeze(JSON.parse(text)));
    },
  },
  methods: {
    value(control) {
      return this.wanted[control.name] ?? control.default;
    },
    index(control) {
      return control.keys.indexOf(this.value(control));
    },

    play() {
      this.playing = true;
      if (!this.waiting) this.send(true);
    },
    pause() {
      if (!this.moving) return;
      // Stay on the frame that is on show, even if the next is being made.
      if (this.waiting && !this.withdrawn && (this.advancing || this.seeking)) {
        this.withdrawn = true;
        this.ask({ [this.axis]: this.content.position });
      }
      this.playing = false;
      this.seeking = false;
      this.remember();
    },
    goTo(position) {
      this.pause();
      this.ask({ [this.axis]: position });
    },
    move(by) {
      this.pause(); // It may take `position` back to the frame on show.
      this.goTo(Math.max(this.position + by, 0));
    },
    reset() {
      this.goTo(0);
    },
    showView(view) {
      this.pause();
      this.ask({ view });
    },
    restart(changes) {
      this.pause();
      this.ask({ ...changes, step: null, stage: null });
    },
    set(control, key) {
      if (PLAYER_SETTINGS.includes(control.name)) return this.ask({ [control.name]: key });
      const forgotten = (FORGOTTEN_WITH[control.name] || []).map((name) => [name, null]);
      this.restart({ ...Object.fromEntries(forgotten), [control.name]: key });
    },
    setSeed(seed) {
      this.seedDraft = "";
      this.restart({ seed: seed || 0 });
    },
    setPrinted(on) {
      const values = Object.entries(this.page.paper.values);
      this.restart(Object.fromEntries(values.map(([name, key]) => [name, on ? key : null])));
    },
    pick(point) {
      if (!this.content.subjects) return;
      this.point = point;
      this.ask({});
    },
    closeDownloads() {
      this.$refs.downloads.open = false;
      this.$refs.downloads.querySelector("summary").focus();
    },
    download(kind) {
      this.closeDownloads();
      this.pause();
      this.downloads.push(kind);
      this.ask({});
    },
    switchSettings() {
      this.settingsOpen = !this.settingsOpen;
      this.$el.scrollTo(0, 0);
    },
    switchTheme() {
      this.dark = !this.dark;
      localStorage.setItem("nxc-dark", this.dark);
    },

    ask(changes) {
      // A value of null leaves a setting to its default.
      const entries = Object.entries({ ...this.wanted, ...changes }).filter(
        ([, value]) => value !== null,
      );
      this.wanted = Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
      if (this.waiting) this.outdated = true;
      else this.send();
    },
    send(advance = false) {
      this.waiting = true;
      this.advancing = advance;
      this.outdated = false;
      this.withdrawn = false;
      this.number += 1;
      this.slowTimer = setTimeout(() => (this.slow = true), this.playing ? 5 * SLOW : SLOW);
      const download = this.downloads.shift() ?? null;
      this.request({
        number: this.number,
        query: this.wanted,
        advance,
        point: this.point,
        download,
      });
    },
    receive(reply) {
      clearTimeout(this.slowTimer);
      this.slow = false;
      if (reply.file) this.save(reply.file);
      // A frame of Play is not shown if the next request goes back to the step before it.
      if (!this.withdrawn && !(this.outdated && this.advancing)) {
        this.page = reply;
        this.content = reply.content || this.content;
      }
      if (this.outdated || this.downloads.length) return this.send();
      this.waiting = false;
      this.point = null;
      this.wanted = reply.query;
      if (reply.error) {
        const reached = Math.min(this.position, this.content.position || 0);
        this.wanted = { ...reply.query, [this.axis]: String(reached) };
      }
      if (reply.error || (this.advancing && this.content.at_end)) this.playing = false;
      if (!(this.advancing && this.playing)) this.remember();
      this.seeking = Boolean(reply.content?.unfinished);
      if (this.seeking) this.send();
      else if (this.playing) this.playOn(reply);
    },
    async playOn(reply) {
      await this.$nextTick();
      await Promise.allSettled(
        [...this.$el.querySelectorAll("img")].map((image) => image.decode()),
      );
      await nextPaint();
      await new Promise((resolve) => setTimeout(resolve, reply.interval));
      if (this.playing && this.number === reply.number) this.send(true);
    },
    remember() {
      // Browsers limit how often the address may change, so Play leaves it until it pauses.
      history.replaceState(history.state, "", `?${new URLSearchParams(this.wanted)}`);
    },
    save(file) {
      const link = document.createElement("a");
      const bytes = Uint8Array.from(atob(file.content), (character) => character.charCodeAt(0));
      link.href = URL.createObjectURL(new Blob([bytes]));
      link.download = file.name;
      link.click();
      URL.revokeObjectURL(link.href);
    },
  },
};
</script>
