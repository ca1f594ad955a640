# Public data sets, by the name that --dataset takes. Each file is at URL/NAME, pinned to a commit and checked by hash.
# A set is split by its own train, valid and test files. With one file for all, the cascades whose number of users is
# within `sizes` are sorted by start and cut at the shares in `cuts`.

twitter-569:
  about: 569 Twitter cascades; very probably the Twitter set of the IAE paper
  url: https://raw.githubusercontent.com/vwz/topolstm/518b78943c4cf8de63ab9f1850cc103503612e6b/datasets/twitter
  layout: topo-lstm
  files:
    train: {name: train.txt, sha256: 774b74abab886ea853a31dbba392518b6a8554c6fd838d0e3b36ed6b16631555}
    test: {name: test.txt, sha256: a16fed82c34aa61e570f484750744df99061aeb5262b13f1bd1f6ec8bad75fa5}
    graph: {name: graph.txt, sha256: 378df419712c79f6b759e10c809b64d9658de0b3314018b9f5b340153f47234a}
  credit: Wang, Zheng, Liu and Chang, ICDM 2017
  terms: No licence is stated. Cite the authors, and ask them before any use beyond research.

memes:
  about: Phrases spreading among news sites and blogs
  url: https://raw.githubusercontent.com/vwz/topolstm/518b78943c4cf8de63ab9f1850cc103503612e6b/datasets/memes
  layout: topo-lstm
  files:
    train: {name: train.txt, sha256: bcea496068763ed6995177ead2b58de26091274efc1f6e7af496cffeeb3c0b7c}
    test: {name: test.txt, sha256: 12454f08c0dacb78b6c375578acbc279e52cb621b85b63669751bf5c605b049d}
  credit: Wang, Zheng, Liu and Chang, ICDM 2017
  terms: No licence is stated. Cite the authors, and ask them before any use beyond research.

twitter:
  about: Links spreading on Twitter in 2010
  url: https://raw.githubusercontent.com/slingling/MS-HGAT/825b5c250da1f5c135284e2a59438499991f433c/data/twitter
  layout: ms-hgat
  files:
    all: {name: cascades.txt, sha256: 5517a7200a673fbed521b4fe7fab0c10297bc95f5d904459af17420ca61564d1}
  sizes: [2, 500]
  cuts: [0.8, 0.9]
  credit: Sun et al., AAAI 2022; Yang et al., IJCAI 2019
  terms: No licence is stated. Cite the authors, and ask them before any use beyond research.

douban:
  about: Books spreading among Douban readers
  url: https://raw.githubusercontent.com/slingling/MS-HGAT/825b5c250da1f5c135284e2a59438499991f433c/data/douban
  layout: ms-hgat
  files:
    all: {name: cascades.txt, sha256: 7d08275581468ede3ae517d444512e6123d75e5262c28c19276ee411be670c2d}
  sizes: [2, 500]
  cuts: [0.8, 0.9]
  credit: Sun et al., AAAI 2022; Yang et al., IJCAI 2019
  terms: No licence is stated. Cite the authors, and ask them before any use beyond research.

android:
  about: Users of the Android Stack Exchange
  url: https://raw.githubusercontent.com/slingling/MS-HGAT/825b5c250da1f5c135284e2a59438499991f433c/data/android
  layout: ms-hgat
  files:
    all: {name: cascades.txt, sha256: 24414efb05781b6a6ad0b9d6eba5790dbcf03c63f522d8e9c223cf1dc93d9f12}
    graph: {name: edges.txt, sha256: e37f34ae2b6737bf6f99e3cc2569b0c9c020d46e7b11eecece164a0d89270d51}
  sizes: [2, 500]
  cuts: [0.8, 0.9]
  credit: Sun et al., AAAI 2022; Stack Exchange
  terms: The copy states no licence. Stack Exchange publishes its content under CC BY-SA.

christianity:
  about: Users of the Christianity Stack Exchange
  url: https://raw.githubusercontent.com/slingling/MS-HGAT/825b5c250da1f5c135284e2a59438499991f433c/data/christianity
  layout: ms-hgat
  files:
    all: {name: cascades.txt, sha256: 2ae5b168de05b154724612363ba7ddbc9e778a87635dd424cfedace47dee7126}
    graph: {name: edges.txt, sha256: 49f37d25ea925efc496ee321ab3d07220bf3405bc73bd16b762ddc9a54ebb58e}
  sizes: [2, 500]
  cuts: [0.8, 0.9]
  credit: Sun et al., AAAI 2022; Stack Exchange
  terms: The copy states no licence. Stack Exchange publishes its content under CC BY-SA.

memetracker:
  about: Another sample of phrases spreading among sites
  url: https://raw.githubusercontent.com/albertyang33/FOREST/637c7480db98944a7b79395e49ad144f8eed4dba/data/memetracker
  layout: forest
  files:
    train: {name: cascade.txt, sha256: 0e25d5ba0569bcb895b065ee706494d618056a48f3e362378fa511a7db441587}
    valid: {name: cascadevalid.txt, sha256: 145428dac91753ecc70239aba3d1552eaad4ac3e3d3a8a77c15f43ec01c68908}
    test: {name: cascadetest.txt, sha256: 6820181b5c14313b019ab0cf2619d848a3cb1c06e6e3791db954a8345bf070e6}
  credit: Yang et al., IJCAI 2019
  terms: No licence is stated. Cite the authors, and ask them before any use beyond research.

digg:
  about: Votes on Digg stories in 2009, in Topo-LSTM's copy
  url: https://raw.githubusercontent.com/vwz/topolstm/518b78943c4cf8de63ab9f1850cc103503612e6b/datasets/digg
  layout: topo-lstm
  files:
    train: {name: train.txt, git_blob: 996f9f6d4296b6917c84a956b732e6ca11b2a3f9}
    test: {name: test.txt, git_blob: ec3ef41c6a3982f6758f40281bd0232d15961411}
    graph: {name: graph.txt, git_blob: 46b4f38ae45dbe9884500afa7d85cc5c4c7b5c55}
  credit: Hogg and Lerman, EPJ Data Science 2012; Wang, Zheng, Liu and Chang, ICDM 2017
  terms: No licence is stated. Cite the authors, and ask them before any use beyond research.
