# A next-word model with a hierarchical sigmoid: a word is a path of yes-or-no choices in a tree.
# It is a little less accurate than a softmax, and much faster to evaluate and to predict with.
#
#   wordkiln train configs/lm-hsigmoid.yaml -i corpus.txt.gz -o next.wk
#
# Every key is also a flag, and a flag wins: min_count is --min-count.

# input: [corpus.txt.gz]  # a sentence or a paragraph on each line
# valid: [held-out.txt]   # scored after each epoch; stops early and keeps the best epoch
# output: next.wk

model: lm
loss: hsigmoid
tree: learned             # or huffman, balanced, or a file with lines such as "oak 0110"

dim: 96                   # the length of a word's or a node's vector; raise it for a large corpus
hidden: auto              # the hidden layer, twice dim
window: 3                 # words seen in order; those before them are seen as a fading sum

min_count: 5              # rarer words become <unk>
epochs: auto              # fewer on a large corpus
