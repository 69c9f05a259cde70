halocline_workload(app NEEDS tomlplusplus USES base/toml)
