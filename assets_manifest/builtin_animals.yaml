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
  - name: giraffe
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/giraffe.yaml
  - name: elephant
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/elephant.yaml
  - name: rhino
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/rhino.yaml
  - name: buffalo
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/buffalo.yaml
  - name: wildebeest
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/wildebeest.yaml
  - name: impala
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/impala.yaml
  - name: boar
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/boar.yaml
  - name: fox
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/fox.yaml
  - name: wolf
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/wolf.yaml
  - name: dog
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/dog.yaml
  - name: bear
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/bear.yaml
  - name: lion
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/lion.yaml
  - name: cheetah
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/cheetah.yaml
  - name: cat
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/cat.yaml
  - name: goat
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/goat.yaml
  - name: camel
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/species/camel.yaml
  - name: animal
    kind: animal
    licence: GPL-3.0-or-later
    credit: synthgen
    package: synthgen
    path: animals/builtin/animal.yaml
