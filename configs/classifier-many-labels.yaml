# A classifier for thousands of labels, which it clusters into a tree. Data with more than 1,024
# labels gets a tree without being asked; this file adds the settings that keep a large one small.
#
#   wordkiln train configs/classifier-many-labels.yaml -i products.jsonl.zst -o products.wk

model: classifier
loss: hsigmoid
tree: learned

min_label_count: 2        # one record is too little to learn a label from
word_ngrams: 1            # 2 is a little more accurate, and takes twice the memory
char_ngrams: 0
