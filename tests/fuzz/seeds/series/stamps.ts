@timeStamps true
@classLabel true a
@data
(0,1),(0.5,?),(1,3):(0,4),(0.5,5),(1,6):a
