title: spacy-nnlp
description: >
  Train, score and package a tagger. The assets are three Universal Dependencies 2.16 treebanks,
  each under the licence in its own repository.

vars:
  # A folder that holds <treebank>-{train,dev,test}.conllu, plain or gzipped.
  corpora: assets
  treebank: ud_english_ewt/en_ewt-ud
  lang: en
  name: tagger
  version: "0.1.0"
  # 0 suits the schedule to the corpus.
  epochs: 0
  # What to do about an earlier run: no-overwrite, overwrite or resume.
  mode: no-overwrite

directories: [assets, corpus, training, metrics, packages]

assets:
  - dest: assets/ud_english_ewt/en_ewt-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-train.conllu
    checksum: "fa9865539033efcf99ea90f8b93d6646"
  - dest: assets/ud_english_ewt/en_ewt-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-dev.conllu
    checksum: "cb1da95ff28a449cb9bc286c922e15e1"
  - dest: assets/ud_english_ewt/en_ewt-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-test.conllu
    checksum: "01630da0129f8600ef761dbcfd18b9e2"
  - dest: assets/ud_turkish_imst/tr_imst-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Turkish-IMST/bcd48daa9957794a9137d85a4e2a115cdcdd4b1a/tr_imst-ud-train.conllu
    checksum: "8caaaecd0cf824c0ef5a1db78ddd32ac"
  - dest: assets/ud_turkish_imst/tr_imst-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Turkish-IMST/bcd48daa9957794a9137d85a4e2a115cdcdd4b1a/tr_imst-ud-dev.conllu
    checksum: "ab471248f8a5077e7c09e5966b68ce40"
  - dest: assets/ud_turkish_imst/tr_imst-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Turkish-IMST/bcd48daa9957794a9137d85a4e2a115cdcdd4b1a/tr_imst-ud-test.conllu
    checksum: "0a0fb1d81e6149f5684b597e5d1fd796"
  - dest: assets/ud_french_sequoia/fr_sequoia-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-Sequoia/f5b049600c89d2cf15ebbec860f75d703884d32b/fr_sequoia-ud-train.conllu
    checksum: "f94ba492f910c9ab867a3f67b472dd2c"
  - dest: assets/ud_french_sequoia/fr_sequoia-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-Sequoia/f5b049600c89d2cf15ebbec860f75d703884d32b/fr_sequoia-ud-dev.conllu
    checksum: "5c606f80b13ca6935ad74b7459c54b3c"
  - dest: assets/ud_french_sequoia/fr_sequoia-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-Sequoia/f5b049600c89d2cf15ebbec860f75d703884d32b/fr_sequoia-ud-test.conllu
    checksum: "cd00903569177b97a42bf4e4b7143db3"

workflows:
  tagger: [prepare-treebank, train-tagger, evaluate-tagger, package-tagger]

commands:
  - name: prepare-treebank
    help: Verify the treebank's checksums and copy it into corpus/
    no_skip: true
    script:
      - python scripts/prepare_treebank.py "${vars.corpora}" "${vars.treebank}" corpus/${vars.lang}
    outputs:
      - corpus/${vars.lang}/train.conllu
      - corpus/${vars.lang}/dev.conllu
      - corpus/${vars.lang}/test.conllu

  - name: train-tagger
    help: Train a tagger, keeping the checkpoint that does best on the dev set
    script:
      - >-
        python -m spacy_nnlp train tagger corpus/${vars.lang}/train.conllu
        --dev corpus/${vars.lang}/dev.conllu --lang ${vars.lang}
        --output training/${vars.lang}_${vars.name}
        --set epochs=${vars.epochs} --${vars.mode}
    deps:
      - corpus/${vars.lang}/train.conllu
      - corpus/${vars.lang}/dev.conllu
    outputs:
      - training/${vars.lang}_${vars.name}

  - name: evaluate-tagger
    help: Score the tagger on the test set
    script:
      - >-
        python -m spacy_nnlp evaluate training/${vars.lang}_${vars.name}
        corpus/${vars.lang}/test.conllu --output metrics/${vars.lang}_${vars.name}.json
    deps:
      - training/${vars.lang}_${vars.name}
      - corpus/${vars.lang}/test.conllu
    outputs:
      - metrics/${vars.lang}_${vars.name}.json

  - name: package-tagger
    help: Build the tagger into a package that pip can install
    script:
      - >-
        python -m spacy package training/${vars.lang}_${vars.name} packages
        --name ${vars.name} --version ${vars.version} --build wheel --force
    deps:
      - training/${vars.lang}_${vars.name}
    outputs_no_cache:
      - packages/${vars.lang}_${vars.name}-${vars.version}/dist
