# The shortest way that we have found to the quality of gensim's five epochs of skip-gram.
#   wordkiln train configs/fast.yaml -i corpus.txt -o words.wk
model: skipgram
epochs: 2          # a corpus under ten million words gains from more
lr: 0.036
subsample: 7e-5
word_vectors: sum  # the output rows have learnt as much as the input rows
