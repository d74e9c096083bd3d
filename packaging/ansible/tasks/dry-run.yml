---
- name: Write the manifest
  ansible.builtin.command:
    argv: >-
      {{ [installed, 'qualify', '--quiet', '--dry-run', '--plan', plan, '--manifest', folder ~ '.csv']
         + flags + policy_flags + drives }}
  register: listing
  changed_when: true

- name: Show the drives
  ansible.builtin.debug:
    msg: "{{ listing.stdout_lines }}"

- name: Fetch the manifest
  ansible.builtin.fetch:
    src: "{{ folder }}.csv"
    dest: "{{ manifest }}"
    flat: true

- name: Leave no manifest on the host
  ansible.builtin.file:
    path: "{{ folder }}.csv"
    state: absent
