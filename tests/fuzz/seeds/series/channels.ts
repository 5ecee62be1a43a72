@classLabel true a b
@data
1,2,?:3,4,?:a
5:6:b
