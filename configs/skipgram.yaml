# Word vectors by skip-gram: each word learns to predict the words around it.
#
#   wordkiln train configs/skipgram.yaml -i corpus.txt.gz -o vectors.wk
#
# Every key is also a flag, and a flag wins: min_count is --min-count.

# input: [corpus.txt.gz]  # files or folders, relative to this file
# output: vectors.wk

model: skipgram
loss: negative_sampling   # or hsigmoid, or sampled_softmax
negatives: 5              # 5 suits a large corpus, up to 20 a small one
dim: 100                  # 100 to 300 is usual; time grows in proportion
window: 5                 # narrow finds words that behave alike, wide finds a topic's words

tokenizer: whitespace     # for raw prose use words, which folds case and splits off punctuation
min_count: 5              # rarer words are left out
subsample: 1.0e-4         # skips frequent words at random; 0 keeps them all

epochs: 5                 # a corpus under ten million words gains from more
