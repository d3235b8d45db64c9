<template>
  <div class="nxc">
    <graph-picture :picture="Object.freeze(JSON.parse(picture))" @pick="pick" />
  </div>
</template>
