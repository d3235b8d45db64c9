<template>
  <div>
    <div class="picture" @pointermove="hover" @pointerdown="hover" @pointerleave="leave">
      <img :src="picture.source" :alt="picture.description" draggable="false" @click="pick" />
      <span
        v-for="(name, i) in picture.names"
        :key="i"
        :class="{ name: true, minor: name.minor }"
        :style="position(name)"
        v-text="name.text"
      ></span>
      <span
        v-if="hovered"
        class="tooltip"
        role="tooltip"
        :style="tooltipStyle"
        v-text="hovered.text"
      ></span>
    </div>
    <div class="legends" v-html="picture.legend"></div>
    <slot></slot>
    <details class="members" @toggle="listing = $event.target.open">
      <summary>Members</summary>
      <div v-if="listing" v-html="picture.members"></div>
    </details>
  </div>
</template>

<script>
const REACH = 18; // A pointer names the nearest node within this many pixels.

module.exports = {
  props: ["picture"],
  data: () => ({ nearest: null, listing: false }),
  computed: {
    hovered() {
      return this.picture.nodes[this.nearest];
    },
    tooltipStyle() {
      // It slides along with its node, so that it never leaves the picture.
      const { x, y } = this.hovered;
      const lift = y < 0.15 ? "1em" : "calc(-100% - 1em)";
      return { ...this.position(this.hovered), transform: `translate(${-100 * x}%, ${lift})` };
    },
  },
  methods: {
    position: (place) => ({ left: `${100 * place.x}%`, top: `${100 * place.y}%` }),
    hover(event) {
      const box = event.currentTarget.getBoundingClientRect();
      const distances = this.picture.nodes.map((node) =>
        Math.hypot(
          box.left + node.x * box.width - event.clientX,
          box.top + node.y * box.height - event.clientY,
        ),
      );
      const least = Math.min(...distances);
      this.nearest = least <= REACH ? distances.indexOf(least) : null;
    },
    leave(event) {
      // A finger leaves as soon as it has tapped.
      if (event.pointerType !== "touch") this.nearest = null;
    },
    pick(event) {
      const image = event.target;
      this.$emit("pick", [event.offsetX / image.clientWidth, event.offsetY / image.clientHeight]);
    },
  },
};
</script>
