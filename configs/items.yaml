# Vectors for recommending the next item, from sequences or from a log of events.
#   wordkiln train configs/items.yaml -i events.csv -o items.wk \
#       --group-by user --order-by time --text-field item
model: skipgram
loss: sampled_softmax  # its scores rank by the chance of coming next, popularity included
negatives: 64
dim: 192
epochs: 20
lr: 0.008              # logs are small and noisy, and a higher rate learns the noise
min_count: 1
subsample: 0           # a popular item is no stop word
