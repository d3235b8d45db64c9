<template>
  <div class="picture">
    <img class="widget-image" :src="source" :alt="description" draggable="false" @click="point" />
    <span
      v-for="(label, i) in labels"
      :key="i"
      :style="{ left: label.x + '%', top: label.y + '%' }"
      v-text="label.text"
    ></span>
  </div>
</template>

<script>
module.exports = {
  methods: {
    point(event) {
      const image = event.target;
      this.pick([event.offsetX / image.clientWidth, 1 - event.offsetY / image.clientHeight]);
    },
  },
};
</script>
