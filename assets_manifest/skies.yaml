assets:
  # These come with Blender, so they need no download.
  - name: forest
    kind: hdri
    licence: CC0-1.0
    credit: Greg Zaal (Poly Haven)
    package: bpy
    path: 4.2/datafiles/studiolights/world/forest.exr
    sha256: 63ad3243d0f9c29bd1f51b9a3bbf5c0ad25ea39299698dba6cfc29d1660d6008
  - name: sunrise
    kind: hdri
    licence: CC0-1.0
    credit: Greg Zaal (Poly Haven)
    package: bpy
    path: 4.2/datafiles/studiolights/world/sunrise.exr
    sha256: b97206217e29763d62d9a65ad2d7058460acfb4824659e7a59f5bde374f21937
  - name: sunset
    kind: hdri
    licence: CC0-1.0
    credit: Greg Zaal (Poly Haven)
    package: bpy
    path: 4.2/datafiles/studiolights/world/sunset.exr
    sha256: a164f20b86bc43ba4afd66c988a20a9dd5f1a0a5d8e960aed57a33f78119c168
  - name: courtyard
    kind: hdri
    licence: CC0-1.0
    credit: Greg Zaal (Poly Haven)
    package: bpy
    path: 4.2/datafiles/studiolights/world/courtyard.exr
    sha256: 1518fa37da6a8a389810a7a70262c410553018a51f0be9e248155b9bb363ff3d
  - name: city
    kind: hdri
    licence: CC0-1.0
    credit: Greg Zaal (Poly Haven)
    package: bpy
    path: 4.2/datafiles/studiolights/world/city.exr
    sha256: 70940108df90c0721799d29f758ca79e67e509d9a2636487e639db7779561524

  # These are fetched when a config first names them.
  - name: forest_slope
    kind: hdri
    licence: CC0-1.0
    credit: Poly Haven
    downloads:
      - url: https://raw.githubusercontent.com/pmndrs/drei-assets/456060a26bbeb8fdf79326f224b6d99b8bcce736/hdri/forest_slope_1k.hdr
        sha256: 926a6bb81897919b2924f42407162b8d54be91eab2da3fe7fe19daf308cfa09a
  - name: hilly_terrain_01
    kind: hdri
    licence: CC0-1.0
    credit: Poly Haven
    downloads:
      - url: https://raw.githubusercontent.com/gkjohnson/3d-demo-data/a79b5400ba8ed5bdeffebc10ce5adeecda7c3ebc/hdri/hilly_terrain_01_1k.hdr
        sha256: 74bea0e8a354bff11349a41746eb3c3c45a648216af2d59445b4012b8639eb0d
  - name: kiara_1_dawn
    kind: hdri
    licence: CC0-1.0
    credit: Poly Haven
    downloads:
      - url: https://raw.githubusercontent.com/pmndrs/drei-assets/456060a26bbeb8fdf79326f224b6d99b8bcce736/hdri/kiara_1_dawn_1k.hdr
        sha256: ee70fb8c8fb3e34566802191d83b299e179ecc392b97639e6c750f66e161c8e2
  - name: noon_grass
    kind: hdri
    licence: CC0-1.0
    credit: Poly Haven
    downloads:
      - url: https://raw.githubusercontent.com/gkjohnson/3d-demo-data/a79b5400ba8ed5bdeffebc10ce5adeecda7c3ebc/hdri/noon_grass_1k.hdr
        sha256: 8aa8cf02f8cc098318efa8668436b9d4b1a106499dce7b26f1a858f0f1091313
  - name: rooitou_park
    kind: hdri
    licence: CC0-1.0
    credit: Poly Haven
    downloads:
      - url: https://raw.githubusercontent.com/pmndrs/drei-assets/456060a26bbeb8fdf79326f224b6d99b8bcce736/hdri/rooitou_park_1k.hdr
        sha256: af15cb5ca49de469e2ee74fcb6622cb32b36e3f9ee95504fc762d9c3d62c5163
