/* Gathers the harness's code in one section, so that it can be told from the program's. */
SECTIONS {
    retake_text 0 : { *(.text .text.*) }
    /* What every run writes stands together, so that a reset has few pages to restore. */
    .data 0 : { rtk_own_data = .; *(.data) *(.bss) rtk_own_data_end = .; }
    .bss.apart 0 : { rtk_own_tables = .; *(.bss.apart) rtk_own_tables_end = .; }
}
