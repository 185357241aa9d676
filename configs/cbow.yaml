# Word vectors by CBOW: the words around a word together learn to predict it. It is faster than
# skip-gram and as good on frequent words, but weaker on rare ones.
#
#   wordkiln train configs/cbow.yaml -i corpus.txt.gz -o vectors.wk
#
# Every key is also a flag, and a flag wins: min_count is --min-count.

# input: [corpus.txt.gz]  # files or folders, relative to this file
# output: vectors.wk

model: cbow
loss: negative_sampling   # or hsigmoid, or sampled_softmax
negatives: 5
dim: 100
window: 5                 # words on each side; a wider one costs CBOW little

tokenizer: whitespace     # for raw prose use words, which folds case and splits off punctuation
min_count: 5              # rarer words are left out
subsample: 1.0e-4         # skips frequent words at random; 0 keeps them all

epochs: 5
