SGSMR-FORMATS(5)

# NAME

sgsmr-formats - files that sgsmr reads and stores
