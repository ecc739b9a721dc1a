# The built-in animals are part of synthgen and change with it, so their hashes are taken when they are used.
assets:
  - name: zebra
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/zebra.yaml
  - name: grevys_zebra
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/grevys_zebra.yaml
  - name: horse
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/horse.yaml
  - name: deer
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/deer.yaml
  - name: cattle
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/cattle.yaml
  - name: yak
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/yak.yaml
  - name: sheep
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/sheep.yaml
  - name: cougar
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/cougar.yaml
  - name: tiger
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/tiger.yaml
