# Artists' models, fetched when a config first names them. Our rig files say where their keypoints are.
assets:
  - name: quaternius_zebra
    kind: animal
    licence: CC0-1.0
    credit: Quaternius
    path: rigs/quaternius_zebra.yaml
    downloads:
      - url: https://raw.githubusercontent.com/beep2bleep/FreeAssetsByKenneyNLandQuaternius/dea756baf3b3a4889d8c245e456a4791f961578a/FreeModels%20by%20Quaternius%5BPatreon%5D/Characters%20and%20Animals/Farm%20Animals%20Animated%20%20-%20Jun%202018/FBX/Zebra.fbx
        sha256: ecbfe34a4d1f5f0695d573e04f0287b03f8f37b8e4ddbf37f7ea9737063ae200
  - name: quaternius_horse
    kind: animal
    licence: CC0-1.0
    credit: Quaternius
    path: rigs/quaternius_horse.yaml
    downloads:
      - url: https://raw.githubusercontent.com/trebeljahr/quaternius-showcase/eab2e43a7e688dad1cc6be764c1c4ba593e1961c/public/glb/animals_pack/Horse.glb
        sha256: fbddb2c97179eca896ec69c985cd9cc74540484510776c400df64e088e9f2414
  - name: gltf_fox
    kind: animal
    licence: CC-BY-4.0
    credit: PixelMannen (mesh, CC0), tomkranis (rig, clips), AsoboStudio and scurest (glTF)
    path: rigs/fox.yaml
    downloads:
      - url: https://raw.githubusercontent.com/keechang-choi/Vulkan-Graphics-Example/f924353feb9f028f6adf0c9bdf2fffd8697a79ae/assets/models/fox/Fox.gltf
        sha256: 6ddcabf511c0257b87dedf6ac51f1bdb6f21e570eee5fa7c4fa6162d055cb002
      - url: https://raw.githubusercontent.com/keechang-choi/Vulkan-Graphics-Example/f924353feb9f028f6adf0c9bdf2fffd8697a79ae/assets/models/fox/Fox.bin
        sha256: c7d0d8de28a84d5b25623037f88e063e1502495a2ee6c55f182c61161ad12f80
      - url: https://raw.githubusercontent.com/keechang-choi/Vulkan-Graphics-Example/f924353feb9f028f6adf0c9bdf2fffd8697a79ae/assets/models/fox/Texture.png
        sha256: 61c8b109ee7f8bf262791933380fafb1465f7b51cbe6472c2d21eff0b31f83a1
