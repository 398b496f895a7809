include(GNUInstallDirs)

# The program looks for its bundled files in ../share/gemmfuzz, so an installed tree can be moved. pip installs a wheel's
# scripts into the environment's bin directory, and its data relative to the environment's root.
if(SKBUILD)
  set(program_directory ${SKBUILD_SCRIPTS_DIR})
  set(share_directory ${SKBUILD_DATA_DIR}/share)
else()
  set(program_directory bin)
  set(share_directory share)
endif()
install(TARGETS gemmfuzz DESTINATION ${program_directory})
install(DIRECTORY corpus nightly DESTINATION ${share_directory}/gemmfuzz USE_SOURCE_PERMISSIONS)
install(FILES ${shipped_files} DESTINATION ${share_directory}/gemmfuzz)
install(FILES README.md CHANGELOG.md THIRD_PARTY_NOTICES.txt DESTINATION ${share_directory}/doc/gemmfuzz)
install(DIRECTORY docs DESTINATION ${share_directory}/doc/gemmfuzz)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gemmfuzz maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libopenblas0)
include(CPack)
